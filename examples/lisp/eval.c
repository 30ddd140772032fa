/* Evaluation. A scope is a list of (name . value) pairs. */
#include <string.h>

#include "lisp.h"

enum primitive {
	CALL,
	DEFINE,
	IF,
	CONS,
	CAR,
	CDR,
	ADD,
	SUBTRACT,
	MULTIPLY,
	REMAINDER,
	LESS,
	EQUAL,
	PRIMITIVE_COUNT
};

static const char *const primitive_names[PRIMITIVE_COUNT] = {
	"function calls",
	"define",
	"if",
	"cons",
	"car",
	"cdr",
	"+",
	"-",
	"*",
	"%",
	"<",
	"=",
};
static uint64_t uses[PRIMITIVE_COUNT];

void eval_init(void)
{
	for (int i = DEFINE; i < PRIMITIVE_COUNT; i++)
		symbol_named(primitive_names[i], strlen(primitive_names[i]))
			->primitive = (unsigned char)i;
	sampler_counters_register("evaluator", primitive_names, uses,
				  PRIMITIVE_COUNT);
}

static value as_pair(value v)
{
	if (!is_pair(v))
		fail("expected a pair", "");
	return v;
}

static value element(value list, int index)
{
	while (index-- > 0)
		list = as_pair(list)->rest;
	return as_pair(list)->first;
}

static value look_up(value symbol, value scope)
{
	for (; scope; scope = scope->rest)
		if (scope->first->first == symbol)
			return scope->first->rest;
	fail("no such variable: ", symbol->name);
}

/* Leaves the new scope on the stack. */
static value bind_arguments(value names, value forms, value scope)
{
	value *bound = stack_top;

	for (push(NULL); names; names = names->rest, forms = forms->rest) {
		value binding = cons(as_pair(names)->first,
				     eval(as_pair(forms)->first, scope));

		*bound = cons(binding, *bound);
	}
	return *bound;
}

static value calculate(enum primitive primitive, intptr_t a, intptr_t b)
{
	switch (primitive) {
	case ADD:
		return from_integer(a + b);
	case SUBTRACT:
		return from_integer(a - b);
	case MULTIPLY:
		return from_integer((intptr_t)((uintptr_t)a * (uintptr_t)b));
	case REMAINDER:
		return from_integer(b ? a % b : a);
	default:
		return (primitive == LESS ? a < b : a == b) ? from_integer(1) :
							      NULL;
	}
}

static value apply_primitive(enum primitive primitive, value form, value scope)
{
	value a = eval(element(form, 1), scope);

	if (primitive == CAR || primitive == CDR)
		return primitive == CAR ? as_pair(a)->first : as_pair(a)->rest;
	push(a);

	value b = eval(element(form, 2), scope);

	return primitive == CONS ?
		       cons(a, b) :
		       calculate(primitive, to_integer(a), to_integer(b));
}

static value as_symbol(value v)
{
	if (!is_symbol(v))
		fail("expected a name", "");
	return v;
}

/* (define (name parameter...) body) */
static value define(value form)
{
	value name = as_symbol(element(element(form, 1), 0));

	name->first = element(form, 1)->rest;
	name->rest = element(form, 2);
	return name;
}

value eval(value form, value scope)
{
	value *base = stack_top;

	/* Each round is a tail call. */
	while (is_pair(form)) {
		value head = as_symbol(form->first);

		uses[head->primitive]++;
		if (head->primitive == IF) {
			form = element(form,
				       eval(element(form, 1), scope) ? 2 : 3);
		} else if (head->primitive == CALL) {
			if (!head->rest)
				fail("no such function: ", head->name);
			scope = bind_arguments(head->first, form->rest, scope);
			stack_top = base;
			push(scope);
			form = head->rest;
		} else {
			value result = head->primitive == DEFINE ?
					       define(form) :
					       apply_primitive(head->primitive,
							       form, scope);

			stack_top = base;
			return result;
		}
	}
	stack_top = base;
	return !form || is_integer(form) ? form : look_up(form, scope);
}
