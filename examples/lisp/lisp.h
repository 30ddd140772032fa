/* A small Lisp with a garbage collector, which shows what a runtime can tell
 * sampler. Try:
 *
 *     cc -O2 -g -o lisp eval.c heap.c main.c read.c
 *     sampler-run ./lisp
 *     sampler-report --buckets lisp.samples
 *
 * and then --zones, --counters, --bucket=GC or --metric=bytes. */
#ifndef LISP_H
#define LISP_H

#include <sampler.h>
#include <stdbool.h>
#include <stdint.h>

/* NULL is the empty list, and false. Odd values are integers. */
typedef struct object *value;

struct object {
	/* A symbol's are its parameters and body, if it names a function. */
	value first, rest;
	/* NULL unless it is a symbol. */
	const char *name;
	unsigned char primitive;
	bool is_marked;
};

#define HEAP_SIZE 400000

extern struct object heap[HEAP_SIZE];

static inline bool is_integer(value v)
{
	return (intptr_t)v & 1;
}

static inline value from_integer(intptr_t number)
{
	return (value)((uintptr_t)number << 1 | 1);
}

static inline intptr_t to_integer(value v)
{
	return (intptr_t)v >> 1;
}

static inline bool is_pair(value v)
{
	return !is_integer(v) && (uintptr_t)v - (uintptr_t)heap < sizeof(heap);
}

static inline bool is_symbol(value v)
{
	return v && !is_integer(v) && !is_pair(v);
}

_Noreturn void fail(const char *problem, const char *name);

/* heap.c. The collector keeps only symbols and what is on this stack. */
extern value *stack_top;
void heap_init(void);
value push(value v);
value cons(value first, value rest);
value symbol_named(const char *name, size_t length);

/* read.c. Skips blanks, and returns whether there is more. */
bool read_has_more(const char **text);
value read_form(const char **text);

/* eval.c */
void eval_init(void);
value eval(value form, value scope);

#endif
