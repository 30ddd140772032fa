/* Usage: many_stacks STACKS SAMPLES > FILE
 *
 * Writes a profile of this program's own functions, with that many distinct
 * stacks, 10 to 50 frames deep. Each leaves the one before it at a random
 * depth, so the tree has about ten nodes for each stack. */
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/bench/records.h"

#define THREADS 8
#define PERIOD_NS 1000000
#define SHALLOWEST 10
#define DEEPEST 50
#define MODULE 1

/* clang-format off */
#define TEN(each, stem)                                                   \
	each(stem##0) each(stem##1) each(stem##2) each(stem##3)           \
		each(stem##4) each(stem##5) each(stem##6) each(stem##7) \
			each(stem##8) each(stem##9)
#define HUNDRED(each, stem)                                               \
	TEN(each, stem##0) TEN(each, stem##1) TEN(each, stem##2)          \
	TEN(each, stem##3) TEN(each, stem##4) TEN(each, stem##5)          \
	TEN(each, stem##6) TEN(each, stem##7) TEN(each, stem##8)          \
	TEN(each, stem##9)
#define FUNCTIONS(each)                                                   \
	HUNDRED(each, parse_) HUNDRED(each, check_) HUNDRED(each, lower_) \
	HUNDRED(each, visit_) HUNDRED(each, merge_) HUNDRED(each, alloc_) \
	HUNDRED(each, print_) HUNDRED(each, match_) HUNDRED(each, store_) \
	HUNDRED(each, fetch_)
#define DEFINE(name)                  \
	static const char *name(void) \
	{                             \
		return #name;         \
	}
#define LIST(name) name,

FUNCTIONS(DEFINE)
static const char *(*const functions[])(void) = { FUNCTIONS(LIST) };
/* clang-format on */
#define FUNCTION_COUNT (sizeof(functions) / sizeof(*functions))

typedef struct {
	int depth;
	uint16_t functions[DEEPEST];
} Stack;

static void describe_process(const char *program)
{
	struct stat status;

	if (!program || stat(program, &status) != 0)
		exit(EXIT_FAILURE);
	PUT(1, PROCESS_ROOT, 100, 1, 1, 0, SAMPLE_CLOCK_CPU, SAMPLE_TIMER_AUTO,
	    PERIOD_NS, PERIOD_NS, 0, 0, 1);
	put_text("many_stacks");
	end_record(RECORD_PROCESS);

	PUT(MODULE, MODULE_PROGRAM, 0, 0, UINT32_MAX, 0);
	put_text(program);
	PUT(status.st_size,
	    status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec);
	end_record(RECORD_MODULE);

	for (uint64_t id = 1; id <= THREADS; id++) {
		PUT(id, 99 + id, 0);
		put_text("worker");
		end_record(RECORD_THREAD);
	}
}

/* Each sample ends a chunk, so its time is from the start. */
static void put_sample(const Stack *stack, uint64_t number)
{
	PUT(0, number % THREADS + 1,
	    zigzag_encode((int64_t)(number / THREADS + 1) * PERIOD_NS / 1000),
	    PERIOD_NS, 0, stack->depth);
	for (int depth = 0; depth < stack->depth; depth++) {
		uintptr_t address =
			(uintptr_t)functions[stack->functions[depth]];

		PUT((address - _r_debug.r_map->l_addr) << 1 | 1, MODULE);
	}
	end_record(RECORD_SAMPLE);
	end_chunk();
}

/* Shallow frames change rarely, as in a real program. The last two spell the
 * stack's number, which makes it distinct. */
static void advance(Stack *stack, size_t number)
{
	int kept = stack->depth > 2 ? stack->depth - 2 : 0;

	while (kept > 1 && random() % 4)
		kept--;
	stack->depth =
		SHALLOWEST + (int)(random() % (DEEPEST - SHALLOWEST + 1));
	for (int depth = kept; depth < stack->depth; depth++)
		stack->functions[depth] = random() % FUNCTION_COUNT;
	stack->functions[stack->depth - 2] =
		number / FUNCTION_COUNT % FUNCTION_COUNT;
	stack->functions[stack->depth - 1] = number % FUNCTION_COUNT;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return EXIT_FAILURE;

	size_t stacks = strtoul(argv[1], NULL, 10);
	size_t samples = strtoul(argv[2], NULL, 10);
	char *program = realpath("/proc/self/exe", NULL);
	Stack stack = { 0 };

	describe_process(program);
	for (size_t i = 0; i < samples; i++) {
		if (i % stacks == 0) {
			srandom(1);
			stack.depth = 0;
		}
		advance(&stack, i % stacks);
		put_sample(&stack, i);
	}
	free(program);
	return EXIT_SUCCESS;
}
