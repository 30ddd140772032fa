/* Signal-safe. The formats are those of the Linux Standard Base ("Exception
 * Frames") and of DWARF 5, section 6.4. */
#include "libsampler/unwind/cfi.h"

#include <dwarf.h>

#include "libsampler/unwind/dwarf_cursor.h"

#define MAX_REMEMBERED_STATES 8

/* .eh_frame_hdr as every linker writes it: entries sorted by function. */
struct search_table {
	uint8_t version, frame_encoding, count_encoding, entry_encoding;
	int32_t frame_offset;
	uint32_t count;
	struct search_entry {
		int32_t function, description;
	} entries[];
};

/* What a common information entry (CIE) says of the functions that share it. */
struct common_info {
	uint64_t code_factor;
	int64_t data_factor;
	uint8_t pointer_encoding;
	bool has_augmentation, is_signal_frame;
	struct dwarf_cursor program;
};

struct interpreter {
	struct cfi_row *row;
	const struct common_info *common;
	uintptr_t location, target;
	struct cfi_rules initial;
	struct cfi_rules remembered[MAX_REMEMBERED_STATES];
	int remembered_count;
};

static const uint8_t *find_description(const struct mapping *mapping,
				       uintptr_t address)
{
	uintptr_t own = modules_get(mapping->id)->unwind_table;
	uintptr_t start = mapping->bias + own;
	uintptr_t end = mapping_readable_end(mapping, start);
	const struct search_table *table = (const void *)start;

	if (!own || end < start + sizeof(*table) || table->version != 1 ||
	    table->count_encoding != DW_EH_PE_udata4 ||
	    table->entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
	    table->count == 0 ||
	    table->count >
		    (end - start - sizeof(*table)) / sizeof(*table->entries))
		return NULL;

	const struct search_entry *entry = table->entries;
	int64_t wanted = (int64_t)(address - start);

	/* The tables are cold. Fetch the common entries, which mostly come
	 * first, and both possible next probes at once. */
	arch_prefetch((uintptr_t)&table->frame_offset + table->frame_offset);
	for (size_t count = table->count; count > 1;) {
		size_t half = count / 2;

		count -= half;
		arch_prefetch((uintptr_t)(entry + count / 2));
		arch_prefetch((uintptr_t)(entry + half + count / 2));
		entry += entry[half].function <= wanted ? half : 0;
	}
	if (entry->function > wanted)
		return NULL;
	return (const uint8_t *)start + entry->description;
}

/* A cursor over the entry's contents, after its length. */
HOT static struct dwarf_cursor open_entry(const struct mapping *mapping,
					  const uint8_t *entry)
{
	uintptr_t end = mapping_readable_end(mapping, (uintptr_t)entry);
	struct dwarf_cursor cursor = { entry,
				       end ? (const uint8_t *)end : entry,
				       false };
	uint32_t length = cursor_read(&cursor, uint32_t);
	const uint8_t *contents = cursor.at;

	cursor_skip(&cursor, length);
	return (struct dwarf_cursor){ contents, cursor.at, cursor.failed };
}

HOT static uintptr_t read_pointer(struct dwarf_cursor *cursor, uint8_t encoding)
{
	uintptr_t base =
		(encoding & 0x70) == DW_EH_PE_pcrel ? (uintptr_t)cursor->at : 0;

	switch (encoding & 0x0f) {
	case DW_EH_PE_sdata4:
		return base + cursor_read(cursor, int32_t);
	case DW_EH_PE_udata4:
		return base + cursor_read(cursor, uint32_t);
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return base + cursor_read(cursor, uint64_t);
	default:
		cursor->failed = true;
		return 0;
	}
}

static void read_augmentation(struct dwarf_cursor *cursor,
			      const uint8_t *letters,
			      struct common_info *common)
{
	uint64_t size = cursor_uleb(cursor);
	struct dwarf_cursor data = *cursor;

	cursor_skip(cursor, size);
	data.end = cursor->at;
	for (; *letters; letters++) {
		if (*letters == 'S') {
			common->is_signal_frame = true;
			continue;
		}

		uint8_t encoding = cursor_read(&data, uint8_t);

		if (*letters == 'R')
			common->pointer_encoding = encoding;
		else if (*letters == 'P')
			read_pointer(&data, encoding);
		else if (*letters != 'L')
			return;
	}
}

static bool read_common_info(struct dwarf_cursor cursor,
			     struct common_info *common)
{
	uint32_t id = cursor_read(&cursor, uint32_t);
	uint8_t version = cursor_read(&cursor, uint8_t);
	const uint8_t *letters = cursor.at;

	while (cursor_read(&cursor, uint8_t) != 0)
		continue;
	if (cursor.failed || id != 0 || (version != 1 && version != 3))
		return false;

	*common = (struct common_info){ .has_augmentation = *letters == 'z' };
	common->code_factor = cursor_uleb(&cursor);
	common->data_factor = cursor_sleb(&cursor);
	if (cursor_uleb(&cursor) != REGISTER_PC)
		return false;
	if (common->has_augmentation)
		read_augmentation(&cursor, letters + 1, common);
	common->program = cursor;
	return !cursor.failed && (common->has_augmentation || !*letters);
}

/* Rules for vector registers are of no use to a walk. */
static void set_rule(struct interpreter *state, uint64_t number,
		     enum cfi_how how, int32_t value)
{
	if (number < REGISTER_COUNT)
		state->row->rules.registers[number] =
			(struct cfi_rule){ how, value };
}

static void restore_rule(struct interpreter *state, uint64_t number)
{
	if (number < REGISTER_COUNT)
		state->row->rules.registers[number] =
			state->initial.registers[number];
}

static int32_t scaled(const struct interpreter *state, uint64_t offset)
{
	return (int32_t)(offset * (uint64_t)state->common->data_factor);
}

static int32_t skip_expression(const struct interpreter *state,
			       struct dwarf_cursor *program)
{
	int32_t position = (int32_t)(program->at - state->row->entry);

	cursor_skip(program, cursor_uleb(program));
	return position;
}

static bool run_register_instruction(struct interpreter *state, uint8_t opcode,
				     struct dwarf_cursor *program)
{
	uint64_t number = cursor_uleb(program);

	switch (opcode) {
	case DW_CFA_offset_extended:
	case DW_CFA_val_offset:
		set_rule(state, number,
			 opcode == DW_CFA_val_offset ? CFI_IS_OFFSET :
						       CFI_AT_OFFSET,
			 scaled(state, cursor_uleb(program)));
		return true;
	case DW_CFA_offset_extended_sf:
	case DW_CFA_val_offset_sf:
		set_rule(state, number,
			 opcode == DW_CFA_val_offset_sf ? CFI_IS_OFFSET :
							  CFI_AT_OFFSET,
			 scaled(state, cursor_sleb(program)));
		return true;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		set_rule(state, number,
			 opcode == DW_CFA_expression ? CFI_AT_EXPRESSION :
						       CFI_IS_EXPRESSION,
			 skip_expression(state, program));
		return true;
	case DW_CFA_register:
		set_rule(state, number, CFI_IN_REGISTER,
			 (int32_t)cursor_uleb(program));
		return true;
	case DW_CFA_undefined:
		set_rule(state, number, CFI_UNDEFINED, 0);
		return true;
	case DW_CFA_same_value:
		set_rule(state, number, CFI_SAME, 0);
		return true;
	case DW_CFA_restore_extended:
		restore_rule(state, number);
		return true;
	default:
		return opcode == DW_CFA_GNU_args_size;
	}
}

static void move_to(struct interpreter *state, uintptr_t location)
{
	struct address_range *covers = &state->row->covers;

	state->location = location;
	if (location <= state->target)
		covers->start = MAX(covers->start, location);
	else
		covers->end = MIN(covers->end, location);
}

static void advance(struct interpreter *state, uint64_t distance)
{
	move_to(state, state->location + distance * state->common->code_factor);
}

HOT static bool run_instruction(struct interpreter *state, uint8_t opcode,
				struct dwarf_cursor *program)
{
	struct cfi_rules *rules = &state->row->rules;

	switch (opcode) {
	case DW_CFA_nop:
		return true;
	case DW_CFA_advance_loc1:
		advance(state, cursor_read(program, uint8_t));
		return true;
	case DW_CFA_advance_loc2:
		advance(state, cursor_read(program, uint16_t));
		return true;
	case DW_CFA_advance_loc4:
		advance(state, cursor_read(program, uint32_t));
		return true;
	case DW_CFA_set_loc:
		move_to(state,
			read_pointer(program, state->common->pointer_encoding));
		return true;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
		rules->cfa.how = CFI_IS_OFFSET;
		rules->cfa_register = (uint32_t)cursor_uleb(program);
		if (opcode == DW_CFA_def_cfa)
			rules->cfa.value = (int32_t)cursor_uleb(program);
		else if (opcode == DW_CFA_def_cfa_sf)
			rules->cfa.value = scaled(state, cursor_sleb(program));
		return true;
	case DW_CFA_def_cfa_offset:
		rules->cfa.value = (int32_t)cursor_uleb(program);
		return true;
	case DW_CFA_def_cfa_offset_sf:
		rules->cfa.value = scaled(state, cursor_sleb(program));
		return true;
	case DW_CFA_def_cfa_expression:
		/* The offset is kept: a later def_cfa_register revives it. */
		rules->cfa.how = CFI_IS_EXPRESSION;
		rules->cfa_expression = skip_expression(state, program);
		return true;
	case DW_CFA_remember_state:
		if (state->remembered_count == MAX_REMEMBERED_STATES)
			return false;
		state->remembered[state->remembered_count++] = *rules;
		return true;
	case DW_CFA_restore_state:
		if (state->remembered_count == 0)
			return false;
		*rules = state->remembered[--state->remembered_count];
		return true;
	default:
		return run_register_instruction(state, opcode, program);
	}
}

HOT static bool run_program(struct interpreter *state,
			    struct dwarf_cursor program)
{
	while (program.at < program.end && state->location <= state->target) {
		uint8_t opcode = *program.at++;
		uint8_t operand = opcode & 0x3f;

		if (opcode - operand == DW_CFA_advance_loc)
			advance(state, operand);
		else if (opcode - operand == DW_CFA_offset)
			set_rule(state, operand, CFI_AT_OFFSET,
				 scaled(state, cursor_uleb(&program)));
		else if (opcode - operand == DW_CFA_restore)
			restore_rule(state, operand);
		else if (!run_instruction(state, opcode, &program))
			return false;
	}
	return !program.failed;
}

HOT enum cfi_result cfi_find_row(const struct mapping *mapping,
				 uintptr_t address, struct cfi_row *row)
{
	const uint8_t *entry = find_description(mapping, address);

	if (!entry)
		return CFI_ABSENT;

	struct dwarf_cursor cursor = open_entry(mapping, entry);
	uintptr_t common_entry = (uintptr_t)cursor.at;
	struct common_info common;

	common_entry -= cursor_read(&cursor, uint32_t);
	if (!read_common_info(open_entry(mapping, (const void *)common_entry),
			      &common))
		return CFI_MALFORMED;

	*row = (struct cfi_row){
		.function = read_pointer(&cursor, common.pointer_encoding),
		.entry = entry,
		.is_signal_frame = common.is_signal_frame,
	};

	uintptr_t size = read_pointer(&cursor, common.pointer_encoding & 0x0f);

	if (common.has_augmentation)
		cursor_skip(&cursor, cursor_uleb(&cursor));
	if (cursor.failed)
		return CFI_MALFORMED;
	if (address - row->function >= size)
		return CFI_ABSENT;
	row->covers =
		(struct address_range){ row->function, row->function + size };

	/* Not initialised as a whole, which would touch a kilobyte. */
	struct interpreter state;

	state.row = row;
	state.common = &common;
	state.location = row->function;
	state.target = address;
	state.initial = row->rules;
	state.remembered_count = 0;
	if (!run_program(&state, common.program))
		return CFI_MALFORMED;
	state.initial = row->rules;
	return run_program(&state, cursor) ? CFI_FOUND : CFI_MALFORMED;
}
