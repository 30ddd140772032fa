/* Assembly as gcc and clang write it: one statement to a line. */
#ifndef RUN_CC_ASSEMBLY_H
#define RUN_CC_ASSEMBLY_H

#include <glib.h>
#include <stdbool.h>

/* Part of a line. It does not end in NUL. */
typedef struct {
	const char *start;
	size_t length;
} Span;

typedef enum {
	STATEMENT_OTHER,
	STATEMENT_DIRECTIVE,
	STATEMENT_INSTRUCTION,
	/* A label that is not the compiler's own. */
	STATEMENT_SYMBOL,
	/* A label that jumps may lead to, unlike those for debug information. */
	STATEMENT_TARGET,
	/* The start of the user's own assembly, whose lines are all "other" but
	 * for the .loc directives that gcc puts among them. */
	STATEMENT_INLINE_ASM,
} StatementKind;

typedef struct {
	StatementKind kind;
	bool is_in_inline_asm;
	/* With its line ending. */
	Span line;
	/* The label, directive or mnemonic, and then the word after it. */
	Span name, operand;
} Statement;

typedef struct {
	GArray *statements;
	/* From a target's name to its Statement. */
	GHashTable *targets;
} Assembly;

/* `text` must outlast the result. */
Assembly *assembly_parse(const char *text);
void assembly_destroy(Assembly *assembly);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assembly, assembly_destroy)

static inline const Statement *assembly_end(const Assembly *assembly)
{
	return (const Statement *)assembly->statements->data +
	       assembly->statements->len;
}

/* NULL if there is none of that name. */
const Statement *assembly_find_target(const Assembly *assembly, Span name);

bool span_is(Span span, const char *text);
bool span_starts_with(Span span, const char *text);
bool span_contains(Span span, const char *text);

/* Whether it is, or starts with, one of a list that ends in NULL. */
bool span_is_any(Span span, const char *const *texts);
bool span_starts_with_any(Span span, const char *const *texts);

#endif
