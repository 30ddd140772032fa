/* What the hooks, which are in assembly, know of the tables in arcs.c. */
#ifndef LIBSAMPLER_COUNT_ARC_LAYOUT_H
#define LIBSAMPLER_COUNT_ARC_LAYOUT_H

#define ARC_FROM 0
#define ARC_HOOK 8
#define ARC_COUNT 16

#define ARC_INDEX_MASK 0
#define ARC_INDEX_SLOTS 8

/* An arc's first slot is (from * F + hook) * F in 32 bits, with the bytes
 * reversed. Later slots follow one by one. */
#define ARC_HASH_FACTOR 0x61c88647

#endif
