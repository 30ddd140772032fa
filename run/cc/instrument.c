#include "run/cc/instrument.h"

#include "run/cc/x86_64.h"
#include "sampler_lines.h"

#define COUNTERS ".Lsampler_counters"
#define MARK ".Lsampler_mark"
#define CONSTRUCTOR "__" LINES_SECTION "_init"

typedef struct {
	uint64_t file, line;
} Position;

typedef struct {
	const Assembly *assembly;
	GString *out;
	CodeState code;
	/* The next instruction needs a mark, or is a function's first. */
	bool is_mark_due, is_entry;
	/* The latest line that was marked since a jump could last have arrived. */
	Position marked;
	/* Whether this run has a counter, which is then the latest. */
	bool is_counted;
	unsigned int counter_count, mark_count;
	/* The marks in the current section, and the number of its first. */
	GString *marks;
	unsigned int first_mark;
} Instrumenter;

/* The linker drops these marks if it drops their code: "o" ties them to its
 * section, and "?" puts them in its group. */
static void write_marks(Instrumenter *self)
{
	if (self->marks->len > 0)
		g_string_append_printf(self->out,
				       "\t.pushsection " LINES_SECTION
				       ",\"ao?\",@progbits," MARK "%u\n"
				       "\t.balign 4\n%s\t.popsection\n",
				       self->first_mark, self->marks->str);
	g_string_truncate(self->marks, 0);
	self->first_mark = self->mark_count;
}

/* A mark finds its line by its address, so it needs a byte of code to itself. */
static void place_mark(Instrumenter *self, const Statement *next, bool has_code)
{
	if (!self->is_mark_due)
		return;
	g_string_append_printf(self->out, MARK "%u:\n", self->mark_count);
	if (!self->is_counted) {
		g_autofree char *counter = g_strdup_printf(
			COUNTERS "+%u", 8 * self->counter_count++);

		code_write_increment(self->out, &self->code, self->assembly,
				     next, counter);
	} else if (!has_code) {
		code_write_filler(self->out, self->assembly, next);
	}
	g_string_append_printf(
		self->marks, "\t.long " MARK "%u-., " COUNTERS "+%u-.\n",
		self->mark_count++,
		8 * (self->counter_count - 1) +
			(unsigned int)offsetof(struct line_mark, counter) +
			(self->is_entry ? LINE_MARK_IS_ENTRY : 0));
	self->is_counted = true;
	self->is_mark_due = self->is_entry = false;
}

/* .loc FILE LINE ... */
static void follow_location(Instrumenter *self, const Statement *directive)
{
	char *rest;
	Position position = { .file = g_ascii_strtoull(directive->operand.start,
						       &rest, 10) };

	position.line = g_ascii_strtoull(rest, NULL, 10);
	if (!directive->is_in_inline_asm)
		place_mark(self, directive, false);
	/* Further on in the same line, the count can only be lower. */
	if (position.line == 0 || (position.file == self->marked.file &&
				   position.line == self->marked.line))
		return;
	self->marked = position;
	self->is_mark_due = true;
}

static void follow_directive(Instrumenter *self, const Statement *directive)
{
	static const char *const section_changes[] = {
		".section",  ".text",	     ".data",	    ".bss",
		".previous", ".pushsection", ".popsection", NULL
	};

	if (span_is(directive->name, ".loc")) {
		follow_location(self, directive);
	} else if (span_is(directive->name, ".cfi_endproc")) {
		self->is_mark_due = false;
	} else if (span_is_any(directive->name, section_changes)) {
		/* Any symbol so far was data. */
		self->is_entry &= self->is_mark_due;
		write_marks(self);
	}
	code_follow_directive(&self->code, directive);
}

static void begin_run(Instrumenter *self)
{
	self->is_counted = false;
	self->marked = (Position){ 0 };
}

static void follow(Instrumenter *self, const Statement *statement)
{
	switch (statement->kind) {
	case STATEMENT_DIRECTIVE:
		follow_directive(self, statement);
		break;
	case STATEMENT_SYMBOL:
		self->is_entry = true;
		begin_run(self);
		break;
	case STATEMENT_TARGET:
		place_mark(self, statement, false);
		begin_run(self);
		break;
	case STATEMENT_INSTRUCTION:
		place_mark(self, statement, true);
		self->is_counted &= !code_may_leave(statement);
		break;
	case STATEMENT_INLINE_ASM:
		place_mark(self, statement, false);
		self->is_counted = false;
		break;
	default:
		break;
	}
}

/* Its group leaves one copy in each module. */
static void write_constructor(GString *out)
{
	g_string_append(
		out,
		"\t.weak " LINES_REGISTER "\n"
		"\t.weak " CONSTRUCTOR ", __start_" LINES_SECTION
		", __stop_" LINES_SECTION "\n"
		"\t.hidden " CONSTRUCTOR ", __start_" LINES_SECTION
		", __stop_" LINES_SECTION "\n"
		"\t.section .init_array.00000,\"awG\",@init_array," CONSTRUCTOR
		",comdat\n"
		"\t.balign 8\n"
		"\t.quad " CONSTRUCTOR "\n"
		"\t.section .text." CONSTRUCTOR
		",\"axG\",@progbits," CONSTRUCTOR ",comdat\n"
		"\t.type " CONSTRUCTOR ",@function\n" CONSTRUCTOR ":\n");
	code_write_constructor(out);
	g_string_append(out, "\t.size " CONSTRUCTOR ",.-" CONSTRUCTOR "\n");
}

GString *instrument_lines(const char *text)
{
	if (!strstr(text, "\t.section\t.debug_info,"))
		return NULL;

	g_autoptr(Assembly) assembly = assembly_parse(text);
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(GString) marks = g_string_new(NULL);
	Instrumenter self = { .assembly = assembly,
			      .out = out,
			      .marks = marks };

	for (const Statement *statement =
		     (const Statement *)assembly->statements->data;
	     statement < assembly_end(assembly); statement++) {
		follow(&self, statement);
		g_string_append_len(out, statement->line.start,
				    (gssize)statement->line.length);
	}
	if (self.counter_count == 0)
		return NULL;
	g_string_append_c(out, '\n');
	write_marks(&self);
	g_string_append_printf(
		out, "\t.bss\n\t.balign 8\n" COUNTERS ":\n\t.zero %u\n",
		8 * self.counter_count);
	write_constructor(out);
	return g_steal_pointer(&out);
}
