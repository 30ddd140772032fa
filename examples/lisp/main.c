/* lisp [PROGRAM]: evaluates each form, and prints the results that are numbers. */
#include <stdio.h>
#include <stdlib.h>

#include "lisp.h"

static const char demonstration[] =
	"(define (tree n) (if (= n 0) () (cons (tree (- n 1)) (tree (- n 1)))))"
	"(define (size t) (if t (+ 1 (+ (size (car t)) (size (cdr t)))) 0))"
	"(define (churn kept n sum)"
	"  (if (= n 0) (+ sum (size kept))"
	"      (churn kept (- n 1) (+ sum (size (tree 12))))))"
	"(define (trees n) (churn (tree 18) n 0))"

	"(define (random n seed l)"
	"  (if (= n 0) l"
	"      (random (- n 1) (% (* seed 75) 65537) (cons seed l))))"
	"(define (insert x l)"
	"  (if (if l (< (car l) x) ()) (cons (car l) (insert x (cdr l)))"
	"      (cons x l)))"
	"(define (sort l done) (if l (sort (cdr l) (insert (car l) done)) done))"
	"(define (sorting n)"
	"  (if (= n 0) 0 (+ (car (sort (random 200 n ()) ())) (sorting (- n 1)))))"

	"(define (fibonacci n)"
	"  (if (< n 2) n (+ (fibonacci (- n 1)) (fibonacci (- n 2)))))"

	"(trees 500) (sorting 250) (fibonacci 32)";

void fail(const char *problem, const char *name)
{
	fprintf(stderr, "lisp: %s%s\n", problem, name);
	exit(1);
}

/* Each form is a zone, named after the function that it calls. */
static void run(value form)
{
	const char *name = is_pair(form) && is_symbol(form->first) ?
				   form->first->name :
				   "value";
	sampler_mark mark = sampler_zone_enter(sampler_zone_named(name));
	value result = eval(form, NULL);

	sampler_zone_leave(mark);
	if (is_integer(result))
		printf("%s: %ld\n", name, (long)to_integer(result));
}

int main(int argc, char **argv)
{
	const char *text = argc > 1 ? argv[1] : demonstration;
	sampler_bucket reading = sampler_bucket_named("Reading");
	sampler_bucket evaluation = sampler_bucket_named("Evaluation");

	heap_init();
	eval_init();
	while (read_has_more(&text)) {
		sampler_bucket_switch(reading);

		value form = push(read_form(&text));

		sampler_bucket_switch(evaluation);
		run(form);
		stack_top--;
	}
}
