/* Checks that a descriptor still refers to the file that it used to.
 * Signal-safe: everything here. */
#ifndef LIBSAMPLER_OUTPUT_FILE_IDENTITY_H
#define LIBSAMPLER_OUTPUT_FILE_IDENTITY_H

#include <sys/stat.h>

#include "libsampler/base/sys.h"

struct file_identity {
	dev_t device;
	ino_t inode;
};

static inline long file_identity_read(int descriptor,
				      struct file_identity *identity)
{
	struct stat status;

	status.st_dev = status.st_ino = 0;

	long result = SYS(fstat, descriptor, &status);

	*identity = (struct file_identity){ status.st_dev, status.st_ino };
	return result;
}

/* Where a seccomp filter forbids the question, the answer is `if_forbidden`. */
static inline bool file_identity_holds(int descriptor,
				       const struct file_identity *expected,
				       bool if_forbidden)
{
	struct file_identity now;
	long result = file_identity_read(descriptor, &now);

	if (result == -EPERM)
		return if_forbidden;
	return result == 0 && now.device == expected->device &&
	       now.inode == expected->inode;
}

#endif
