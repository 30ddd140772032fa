/* What the hooks, which are in assembly, know of the tables in count/arcs.c. */
#ifndef LIBSAMPLER_ARCH_ARC_LAYOUT_H
#define LIBSAMPLER_ARCH_ARC_LAYOUT_H

#define ARC_FROM 0
#define ARC_HOOK 8
#define ARC_COUNT 16
#define ARC_SIZE_BITS 6

/* A table starts with this many arcs. The first to come takes the seat that
 * (from + hook) picks. The program's next loads wait until the address of the
 * count is known, so no better hash or further pointer is worth its delay. */
#define ARC_SEATS 8192

/* Arcs whose seat was taken are in an index. */
#define ARC_TABLE_INDEX (ARC_SEATS << ARC_SIZE_BITS)
#define ARC_INDEX_MASK 0
#define ARC_INDEX_SLOTS 8

/* An arc's first slot there is (from * F + hook) * F in 32 bits, with the bytes
 * reversed. Later slots follow one by one. */
#define ARC_HASH_FACTOR 0x61c88647

#endif
