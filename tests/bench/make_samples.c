/* make_samples COUNT writes a samples file to standard output.
 *
 * Copies of one recording would repeat its stacks. This walks a made-up call
 * graph at random, so that new stacks keep appearing as they do in a long run. */
#include <stdlib.h>

#include "tests/bench/records.h"

#define FUNCTIONS 20000
#define FUNCTION_SIZE 512
#define THREADS 4
#define TRUNK_DEPTH 12
#define MOST_DEPTH 48
#define SAMPLES_PER_CHUNK 50
#define PERIOD_NS 1000000

static uint64_t state = 1;

static uint64_t next_random(void)
{
	return checksum_mix(checksum_mix(0, state++), 0);
}

static void put_process(void)
{
	PUT(1, PROCESS_ROOT, 1, 0, 1, 0, SAMPLE_CLOCK_CPU, SAMPLE_TIMER_AUTO,
	    PERIOD_NS, PERIOD_NS);
	end_record(RECORD_PROCESS);
	PUT(1, MODULE_PROGRAM, 0, 0, FUNCTIONS * FUNCTION_SIZE);
	put_text("made-up");
	put_text("/nonexistent/program");
	end_record(RECORD_MODULE);
}

/* Each call site has one callee. Below a trunk that all stacks share, one call
 * in eight leaves the hot path. The leaf is at any of a few addresses. */
static unsigned int walk(uint64_t *stack)
{
	uint64_t function = 0;

	for (unsigned int depth = 0;; depth++) {
		uint64_t dice = next_random();
		uint64_t site =
			depth < TRUNK_DEPTH || dice % 8 ? 0 : 1 + dice / 8 % 2;

		stack[depth] = function * FUNCTION_SIZE + 16 * site;
		if (depth == MOST_DEPTH - 1 ||
		    (depth >= TRUNK_DEPTH && dice / 16 % 6 == 0)) {
			stack[depth] += 64 + dice / 96 % 4;
			return depth + 1;
		}
		function = checksum_mix(depth, stack[depth] + 1) % FUNCTIONS;
	}
}

static void put_sample(uint64_t index)
{
	static uint64_t previous[THREADS][MOST_DEPTH];
	static unsigned int depths[THREADS];
	unsigned int thread = index % THREADS, shared = 0;
	bool is_first = index % SAMPLES_PER_CHUNK == 0;
	uint64_t stack[MOST_DEPTH];
	unsigned int depth = walk(stack);

	if (is_first)
		memset(depths, 0, sizeof(depths));
	while (shared < depth && shared < depths[thread] &&
	       stack[shared] == previous[thread][shared])
		shared++;
	PUT(sample_head(SAMPLE_RUNNING, STACK_COMPLETE, 0));
	PUT(thread);
	PUT(zigzag_encode((is_first ? index : 1) * PERIOD_NS / 1000));
	PUT(PERIOD_NS - 500 + next_random() % 1000);
	PUT(shared);
	PUT(depth - shared);
	for (unsigned int i = shared; i < depth; i++) {
		PUT(i ? zigzag_encode((int64_t)(stack[i] - stack[i - 1])) << 1 :
			stack[i] << 1 | 1);
		if (i == 0)
			PUT(1);
	}
	end_record(RECORD_SAMPLE);
	memcpy(previous[thread], stack, depth * sizeof(*stack));
	depths[thread] = depth;
}

int main(int argc, char **argv)
{
	uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;

	put_process();
	for (uint64_t index = 0; index < count; index++) {
		if (index % SAMPLES_PER_CHUNK == 0)
			end_chunk();
		put_sample(index);
	}
	end_chunk();
	return fclose(stdout) != 0;
}
