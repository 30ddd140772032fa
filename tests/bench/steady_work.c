/* Usage: steady_work ROUNDS
 * Sorts, formats and hashes the same numbers in each round. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT 20000

static int compare(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static uint32_t one_round(void)
{
	static uint32_t numbers[COUNT];
	uint32_t hash = 0;
	char text[16];

	srandom(1);
	for (int i = 0; i < COUNT; i++)
		numbers[i] = (uint32_t)random();
	qsort(numbers, COUNT, sizeof(*numbers), compare);
	for (int i = 0; i < COUNT; i++)
		for (int at = snprintf(text, sizeof(text), "%u", numbers[i]);
		     at--;)
			hash = hash * 31 + (uint32_t)text[at];
	return hash;
}

int main(int argc, char **argv)
{
	uint32_t sum = 0;

	for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0;
	     round--)
		sum += one_round();
	printf("%u\n", sum);
	return 0;
}
