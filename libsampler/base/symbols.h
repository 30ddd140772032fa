/* Finds functions in the objects that the program started with. dlsym() will
 * not do: it takes the loader's lock, clears the program's dlerror(), and frees
 * that error a second time if the allocator calls one of our wrappers.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_BASE_SYMBOLS_H
#define LIBSAMPLER_BASE_SYMBOLS_H

/* These give a function's default version, or NULL. They look as far as libc. */

/* The first of that name. The vDSO is searched too. */
void *symbols_first(const char *name);

/* The one that this library hides. */
void *symbols_next(const char *name);

#endif
