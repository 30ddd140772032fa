/* Gives the frames of folded.h addresses, and packs their names. */
#ifndef TESTS_SUPPORT_FOLDED_SYMBOLS_H
#define TESTS_SUPPORT_FOLDED_SYMBOLS_H

#include "tests/support/samples_file.h"

typedef struct FoldedSymbols FoldedSymbols;

FoldedSymbols *folded_symbols_create(void);
void folded_symbols_destroy(FoldedSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FoldedSymbols, folded_symbols_destroy)

/* The SampleFrames of "main;walk;visit", which the caller frees. */
GArray *folded_symbols_parse(FoldedSymbols *symbols, const char *stack);

/* Writes the RECORD_MODULEs, or the RECORD_SYMBOLS, of all that was parsed. */
void folded_symbols_put_modules(const FoldedSymbols *symbols,
				SamplesFile *file);
void folded_symbols_pack(const FoldedSymbols *symbols, SamplesFile *file);

/* The number, from 1, of `key` in `numbers`, to which it is added if new. */
unsigned int folded_number(GHashTable *numbers, const char *key);
GHashTable *folded_numbers_create(void);

#endif
