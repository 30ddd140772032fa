#include "report/symbols/dwarf/sections.h"

#include <libdeflate.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

static bool is_needed(const char *name)
{
	static const char *const needed[] = {
		".debug_info",	 ".debug_abbrev",      ".debug_aranges",
		".debug_line",	 ".debug_line_str",    ".debug_str",
		".debug_ranges", ".debug_rnglists",    ".debug_addr",
		".debug_types",	 ".debug_str_offsets", NULL,
	};

	return g_strv_contains(needed, name);
}

static bool decompress(uint32_t method, Cursor in, void *out, size_t size)
{
	if (method == ELFCOMPRESS_ZSTD)
		return ZSTD_decompress(out, size, in.at, cursor_left(&in)) ==
		       size;
	if (method != ELFCOMPRESS_ZLIB)
		return false;

	struct libdeflate_decompressor *inflater =
		libdeflate_alloc_decompressor();
	bool done = inflater && libdeflate_zlib_decompress(
					inflater, in.at, cursor_left(&in), out,
					size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return done;
}

static bool expand(ElfFile *file, Elf_Scn *section)
{
	/* Which of these libdw reads depends on its version. */
	Elf_Data *views[] = { elf_rawdata(section, NULL),
			      elf_getdata(section, NULL) };
	GElf_Chdr header;

	if (!views[0] || !views[1] || !gelf_getchdr(section, &header))
		return false;

	Cursor in = cursor_over(views[0]->d_buf, views[0]->d_size);
	void *out = g_try_malloc(header.ch_size);

	g_ptr_array_add(file->buffers, out);
	if (!out || !decompress(header.ch_type, cursor_from(in, sizeof(header)),
				out, header.ch_size))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
		views[i]->d_buf = out;
		views[i]->d_size = header.ch_size;
		views[i]->d_type = ELF_T_BYTE;
	}
	return true;
}

Dwarf *sections_open(ElfFile *file)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(file->elf, section))) {
		const char *name = section_name(file->elf, section);
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header) ||
		    !(header.sh_flags & SHF_COMPRESSED) ||
		    !g_str_has_prefix(name, ".debug_"))
			continue;
		if (!is_needed(name) || !expand(file, section))
			header.sh_type = SHT_NOBITS;
		header.sh_flags &= ~SHF_COMPRESSED;
		gelf_update_shdr(section, &header);
	}
	return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}
