/* Counts that live in the program's own memory. They are saved before their
 * module is unloaded, and never read once it is gone.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_COUNT_BORROWED_H
#define LIBSAMPLER_COUNT_BORROWED_H

#include "libsampler/count/schedule.h"

struct borrowed;

/* These run under the stream's lock, and only while the memory is there. */
struct borrowed_kind {
	/* Writes what has been counted since the last time. */
	void (*write)(struct borrowed *borrowed, struct schedule *work);
	void (*discard)(struct borrowed *borrowed, bool in_child);
	/* Whether a child of fork may leave it to its parent to list the counts
	 * that are 0. */
	bool is_listed_once;
};

/* First in a structure that borrowed_create() makes. */
struct borrowed {
	const struct borrowed_kind *kind;
	const void *start;
	size_t size;
	/* Whether the stream knows of every count, even those that are 0. */
	bool is_listed;
	/* Private. */
	struct borrowed *next;
	const void *home;
	size_t own_size;
};

/* Zeroed but for its first fields; NULL if nothing is being recorded.
 * Signal-safe: once the library has started. */
void *borrowed_create(const struct borrowed_kind *kind, size_t own_size,
		      const void *start, size_t size);

/* Takes it over. If the same memory is on loan already, that loan goes on. */
void borrowed_add(struct borrowed *borrowed);

/* Saves the counts at `start` for the last time. */
void borrowed_return(const void *start);

#endif
