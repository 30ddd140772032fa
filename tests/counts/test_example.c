#include "tests/counts/counted.h"

#define PROGRAM                                                                   \
	"'(define (tree n) (if (= n 0) () (cons (tree (- n 1)) (tree (- n 1)))))" \
	"(define (size t) (if t (+ 1 (+ (size (car t)) (size (cdr t)))) 0)) (size (tree 18))'"

START_TEST(interpreter_labels_and_counts_its_work)
{
	g_autofree char *result =
		command_output("sampler-run -q -o app.samples \"%s\" " PROGRAM,
			       build_path("examples/lisp"));
	g_autoptr(json_t) counters = counted_report("--counters");
	g_autoptr(json_t) zones = counted_report("--zones");
	g_autoptr(json_t) buckets = counted_report("--buckets");

	ck_assert_str_eq(result, "size: 262143\n");
	ck_assert_int_eq(counted_value(counters, "evaluator", "cons"), 262143);
	ck_assert_int_gt(counted_value(counters, "collector", "collections"),
			 1);
	ck_assert_double_eq(
		report_value(zones, "zones", "sweep", "calls"),
		counted_value(counters, "collector", "collections"));
	ck_assert_double_gt(
		report_value(buckets, "buckets", "Evaluation", "total_seconds"),
		0);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, interpreter_labels_and_counts_its_work);
}
