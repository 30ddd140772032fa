/* Follows calls of dlclose(), and tells the extensions of each step.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_RECORD_UNLOADING_H
#define LIBSAMPLER_RECORD_UNLOADING_H

void unloading_begin(void);
/* Does nothing outside dlclose(): at exit, modules stay in memory. */
void unloading_finalized(const void *module);
void unloading_end(void);

/* How many are under way, each of which may unmap a module at any moment. */
int unloading_count(void);

/* In a child of fork, where other threads' calls will never end. */
void unloading_forget_others(void);

#endif
