/* Puts arbitrary bytes through the reader, the filters, and some view and
 * format. It aborts if the result breaks one of the model's promises. */
#ifndef TESTS_FUZZ_EXERCISE_H
#define TESTS_FUZZ_EXERCISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns whether they made a profile. Checksums are first made right, since
 * no mutation would otherwise reach the records. */
bool exercise(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
