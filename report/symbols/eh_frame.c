#include "report/symbols/eh_frame.h"

#include <dwarf.h>

#define ENTRY_SIZE 8
/* The version and encodings with which every linker starts .eh_frame_hdr. */
#define USUAL_HEADER                                                           \
	(1 | (DW_EH_PE_pcrel | DW_EH_PE_sdata4) << 8 | DW_EH_PE_udata4 << 16 | \
	 (DW_EH_PE_datarel | DW_EH_PE_sdata4) << 24)

static uint64_t read_relative(Cursor *in, uint64_t base)
{
	return base + (int32_t)cursor_fixed(in, 4);
}

static EhFrame read_index(const ElfFile *file, uint64_t base)
{
	Cursor in = elf_file_at(file, base);
	bool usual = cursor_fixed(&in, 4) == USUAL_HEADER;

	cursor_take(&in, 4);

	size_t count = cursor_fixed(&in, 4);
	Cursor entries = cursor_take(&in, count * ENTRY_SIZE);

	return (EhFrame){ file, base, entries,
			  usual && !in.failed ? count : 0 };
}

EhFrame eh_frame_of(const ElfFile *file)
{
	GElf_Phdr segment;

	for (int i = 0; file && gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME)
			return read_index(file, segment.p_vaddr);
	return (EhFrame){ 0 };
}

/* The size that an FDE covers. Its start is already known, so the width of its
 * fields shows without reading the CIE. */
static uint64_t covered_size(const ElfFile *file, uint64_t fde, uint64_t start)
{
	const uint64_t fields = fde + 8;
	Cursor narrow = elf_file_at(file, fields), wide = narrow;
	uint64_t wide_start = cursor_fixed(&wide, 8);

	if (wide_start == start || fields + wide_start == start) {
		Cursor rest = wide;
		uint64_t size = cursor_fixed(&rest, 8);

		if (size <= UINT32_MAX)
			return size;
	}

	uint64_t narrow_start = read_relative(&narrow, 0);

	if (narrow_start == start || fields + narrow_start == start)
		return cursor_fixed(&narrow, 4);
	return 0;
}

void eh_frame_find(const EhFrame *tables, uint64_t address, uint64_t *start,
		   uint64_t *end)
{
	size_t low = 0, high = tables->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		Cursor entry =
			cursor_from(tables->entries, middle * ENTRY_SIZE);

		if (read_relative(&entry, tables->base) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	*start = *end = 0;
	if (low == 0)
		return;

	Cursor entry = cursor_from(tables->entries, (low - 1) * ENTRY_SIZE);

	*start = read_relative(&entry, tables->base);
	*end = *start + covered_size(tables->file,
				     read_relative(&entry, tables->base),
				     *start);
}
