/* sampler-run's part in the file: creating it, closing it off and packing it. */
#ifndef RUN_LAUNCH_RECORDING_H
#define RUN_LAUNCH_RECORDING_H

#include "run/launch/child.h"

typedef struct {
	int descriptor;
	goffset initial_size;
	/* With rotation: the first file that is not packed yet. */
	guint64 unpacked_window;
	GPid packer;
} Recording;

/* Returns the variable that the program needs, or NULL after saying why not. */
char *recording_begin(Recording *recording, pid_t pid, const char *program);

/* Packs the files that a rotation has closed, in the background. Returns how
 * long until it has more to do, in ns, or -1. */
gint64 recording_tend(Recording *recording);

void recording_end(Recording *recording, const Child *child, gboolean quiet);

/* Removes a file that this run created and never wrote to. */
void recording_discard(const Recording *recording);

#endif
