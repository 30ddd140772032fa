/* All that counting lines needs to know of x86-64 code. */
#ifndef RUN_CC_X86_64_H
#define RUN_CC_X86_64_H

#include <stdint.h>

#include "run/cc/assembly.h"

/* What the directives so far mean for code that is added. */
typedef struct {
	bool is_intel_syntax;
	/* Bit 0: unwinding depends on the stack pointer. The higher bits are the
	 * states that were remembered. */
	uint64_t unwinds_by_sp;
} CodeState;

void code_follow_directive(CodeState *state, const Statement *directive);

/* Whether the next instruction may run less or more often than this one. */
bool code_may_leave(const Statement *instruction);

/* The label that a statement always jumps to, or NULL. */
const Statement *code_jump_target(const Assembly *assembly,
				  const Statement *statement);

/* These write code to stand before `next`. It changes no register, no flag that
 * is still needed, and no memory but the counter at `address`. */
void code_write_increment(GString *out, const CodeState *state,
			  const Assembly *assembly, const Statement *next,
			  const char *address);
void code_write_filler(GString *out, const Assembly *assembly,
		       const Statement *next);

/* The body of the constructor that sampler_lines.h describes. */
void code_write_constructor(GString *out);

#endif
