#include "run/cc/instrument.h"

#include "run/cc/x86_64.h"
#include "sampler_lines.h"

#define COUNTERS ".Lsampler_counters"
#define MARK ".Lsampler_mark"
#define CONSTRUCTOR "__" LINES_SECTION "_init"

typedef struct {
	uint64_t file, line;
} Position;

/* A run that begins at a label. */
typedef struct {
	/* The line of the code before it. */
	Position preceding;
	unsigned int counter;
} Head;

typedef struct {
	const Assembly *assembly;
	GString *out;
	CodeState code;
	/* clang gives line 0 to code that has no line, and does not repeat a line
	 * after a label. gcc does the opposite. */
	bool lines_cross_labels;

	/* The line of the next instruction, and the latest line that was marked
	 * since a jump could last have arrived. */
	Position position, marked;
	/* The next instruction needs a mark, or is a function's first. */
	bool is_mark_due, is_entry;
	/* The latest label, until code follows it. */
	const Statement *label;
	Position preceding;
	/* From a label's Statement to its Head. */
	GHashTable *heads;

	/* Whether this run has a counter, which is then the latest. */
	bool is_counted;
	unsigned int counter_count, mark_count;
	/* The marks in the current section, and the number of its first. */
	GString *marks;
	unsigned int first_mark;
} Instrumenter;

static bool is_same_line(Position a, Position b)
{
	return a.file == b.file && a.line == b.line;
}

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

static void add_counter(Instrumenter *self, const Statement *next)
{
	Head head = { self->preceding, self->counter_count++ };
	g_autofree char *address =
		g_strdup_printf(COUNTERS "+%u", 8 * head.counter);

	code_write_increment(self->out, &self->code, self->assembly, next,
			     address);
	self->is_counted = true;
	if (self->label)
		g_hash_table_insert(self->heads, (void *)self->label,
				    g_memdup2(&head, sizeof(head)));
}

/* The only code of "while (1)" is a jump into the loop and one back, which
 * "continue" bypasses. Such a line runs as often as the top of its loop. */
static const Head *loop_closed_by(const Instrumenter *self,
				  const Statement *next)
{
	const Head *head = g_hash_table_lookup(
		self->heads, code_jump_target(self->assembly, next));

	return head && is_same_line(head->preceding, self->position) ? head :
								       NULL;
}

/* A mark finds its line by its address, so it needs a byte of code to itself. */
static void place_mark(Instrumenter *self, const Statement *next)
{
	if (!self->is_mark_due)
		return;

	const Head *loop = loop_closed_by(self, next);

	g_string_append_printf(self->out, MARK "%u:\n", self->mark_count);
	if (!loop && !self->is_counted)
		add_counter(self, next);
	else if (next->kind != STATEMENT_INSTRUCTION)
		code_write_filler(self->out, self->assembly, next);
	g_string_append_printf(
		self->marks, "\t.long " MARK "%u-., " COUNTERS "+%u-.\n",
		self->mark_count++,
		8 * (loop ? loop->counter : self->counter_count - 1) +
			(unsigned int)offsetof(struct line_mark, counter) +
			(self->is_entry ? LINE_MARK_IS_ENTRY : 0));
	self->is_mark_due = self->is_entry = false;
}

/* Further on in the same line, the count can only be lower. */
static void ask_for_mark(Instrumenter *self)
{
	if (self->position.line == 0 ||
	    is_same_line(self->position, self->marked))
		return;
	self->marked = self->position;
	self->is_mark_due = true;
}

/* .loc FILE LINE ... */
static void follow_location(Instrumenter *self, const Statement *directive)
{
	char *rest;

	if (!directive->is_in_inline_asm)
		place_mark(self, directive);
	self->position.file =
		g_ascii_strtoull(directive->operand.start, &rest, 10);
	self->position.line = g_ascii_strtoull(rest, NULL, 10);
	ask_for_mark(self);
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

static void begin_run(Instrumenter *self, const Statement *label)
{
	self->is_counted = false;
	self->marked = (Position){ 0 };
	self->label = label;
	self->preceding = self->position;
}

static void follow_code(Instrumenter *self, const Statement *code)
{
	if (self->label && self->lines_cross_labels)
		ask_for_mark(self);
	place_mark(self, code);
	self->label = NULL;
	if (code->kind == STATEMENT_INLINE_ASM || code_may_leave(code))
		self->is_counted = false;
}

static void follow(Instrumenter *self, const Statement *statement)
{
	switch (statement->kind) {
	case STATEMENT_DIRECTIVE:
		follow_directive(self, statement);
		break;
	case STATEMENT_SYMBOL:
		self->is_entry = true;
		begin_run(self, NULL);
		break;
	case STATEMENT_TARGET:
		place_mark(self, statement);
		begin_run(self, statement);
		break;
	case STATEMENT_INSTRUCTION:
	case STATEMENT_INLINE_ASM:
		follow_code(self, statement);
		break;
	default:
		break;
	}
}

/* GNU as would reverse the bytes of a source file's digest, and the file would
 * seem to have changed. */
static void copy_line(GString *out, const Statement *statement)
{
	Span line = statement->line;
	const char *digest =
		span_is(statement->name, ".file") ?
			g_strrstr_len(line.start, (gssize)line.length,
				      "\" md5 0x") :
			NULL;

	g_string_append_len(out, line.start,
			    digest ? digest - line.start : (gssize)line.length);
	if (digest)
		g_string_append(out, "\"\n");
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
	g_autoptr(GHashTable) heads =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	Instrumenter self = { .assembly = assembly,
			      .out = out,
			      .marks = marks,
			      .heads = heads,
			      .lines_cross_labels =
				      strstr(text, "\n.Lfunc_begin") };

	for (const Statement *statement =
		     (const Statement *)assembly->statements->data;
	     statement < assembly_end(assembly); statement++) {
		follow(&self, statement);
		copy_line(out, statement);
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
