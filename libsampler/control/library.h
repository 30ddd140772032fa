/* The library's start, in each process. */
#ifndef LIBSAMPLER_CONTROL_LIBRARY_H
#define LIBSAMPLER_CONTROL_LIBRARY_H

/* Starts recording, unless that has been tried. Another library's constructor
 * may need it before ours has run, even from inside an allocator, so it never
 * allocates. Signal-safe: no. */
void library_start(void);

/* Call it first in a child of fork. Signal-safe: yes. */
void library_restart_in_child(void);

/* Brings the description of the run in our environment up to date.
 * Signal-safe: yes. */
void library_update_environment(void);

#endif
