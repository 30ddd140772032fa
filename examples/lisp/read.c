/* From text to lists. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lisp.h"

bool read_has_more(const char **text)
{
	*text += strspn(*text, " \t\r\n");
	return **text != '\0';
}

static value read_list(const char **text)
{
	if (!read_has_more(text))
		fail("a list is not closed", "");
	if (**text == ')') {
		++*text;
		return NULL;
	}

	value first = push(read_form(text));
	value rest = read_list(text);

	stack_top--;
	return cons(first, rest);
}

value read_form(const char **text)
{
	const char *start = *text;

	if (*start == '(') {
		++*text;
		return read_list(text);
	}
	*text += strcspn(start, "() \t\r\n");
	if (*text == start)
		fail("unexpected ", ")");
	return isdigit((unsigned char)*start) ?
		       from_integer(strtol(start, NULL, 10)) :
		       symbol_named(start, *text - start);
}
