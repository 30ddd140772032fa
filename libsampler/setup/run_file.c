/* Signal-safe, except for run_file_create(). */
#include "libsampler/setup/run_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "libsampler/base/clock.h"
#include "libsampler/base/sys.h"
#include "libsampler/setup/run.h"
#include "libsampler/setup/settings.h"

#define APPENDING (O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)
#define NEW_FILE_MODE 0666
/* How many earlier runs with one output name can be going at once. */
#define MAX_RETIRED 1000
#define PIPE_SIZE (1 << 20)
#define PIPE_PATIENCE (250 * MILLISECOND)

/* The file's first chunk. */
struct file_mark {
	struct chunk_header header;
	uint8_t type, size, id[FORMAT_MAX_VARINT];
};

static long open_path(const char *path, int flags)
{
	return SYS(openat, AT_FDCWD, path, flags, NEW_FILE_MODE);
}

static long write_some(int descriptor, const void *data, size_t size)
{
	struct pollfd reader = { .fd = descriptor, .events = POLLOUT };
	struct timespec patience = timespec_from_ns(PIPE_PATIENCE);
	long written = SYS(write, descriptor, data, size);

	if (written == -EAGAIN && SYS(ppoll, &reader, 1, &patience) > 0)
		written = SYS(write, descriptor, data, size);
	if (written == -EPIPE || written == -EFBIG)
		sys_take_signal(written == -EPIPE ? SIGPIPE : SIGXFSZ, NULL);
	return written ? written : -EIO;
}

HOT long run_file_write(int descriptor, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		long written = write_some(descriptor, (const char *)data + done,
					  size - done);

		if (written < 0)
			return written;
		done += written;
	}
	return 0;
}

long run_file_write_record(int descriptor, enum record_type type,
			   const uint64_t *numbers, size_t count)
{
	uint8_t fields[RUN_FILE_MAX_NUMBERS * FORMAT_MAX_VARINT], *out = fields;
	uint8_t chunk[CHUNK_OF_RECORD_OVERHEAD + sizeof(fields)];

	for (size_t i = 0; i < count; i++)
		out = varint_put(out, numbers[i]);
	BLOCK_SIGNALS_IN_SCOPE();
	return run_file_write(
		descriptor, chunk,
		chunk_of_record(chunk, type, fields, out - fields));
}

/* Returns false for a file that is not a samples file. */
static bool read_file_id(int descriptor, uint64_t *id)
{
	struct file_mark mark = { 0 };
	const uint8_t *at = mark.id;

	SYS(pread64, descriptor, &mark, sizeof(mark), 0);
	return memcmp(mark.header.magic, FORMAT_MAGIC, FORMAT_MAGIC_SIZE) ==
		       0 &&
	       varint_get(&at, at + sizeof(mark.id), id);
}

bool run_file_is_at(int descriptor)
{
	uint64_t id;

	return read_file_id(descriptor, &id) && id == run.file_id;
}

/* FILE.old, FILE.old.1, FILE.old.2... */
static void add_retired_name(struct text *name, const char *path, int number)
{
	text_add(name, path, number ? ".old." : ".old");
	if (number)
		text_add_number(name, number, 10, 0);
}

static long open_if_ours(const char *path)
{
	long descriptor = open_path(path, O_RDWR | APPENDING | O_NOFOLLOW);

	if (descriptor >= 0 && !run_file_is_at((int)descriptor)) {
		SYS(close, descriptor);
		return -ESTALE;
	}
	if (descriptor >= 0)
		SYS(flock, descriptor, LOCK_SH | LOCK_NB);
	return descriptor;
}

long run_file_open(uint64_t window)
{
	char buffer[PATH_MAX + 64];
	struct text path = TEXT_IN(buffer);

	if (run.state == RUN_RECORDS_TO_DEVICE)
		return open_path(run.path, O_WRONLY | APPENDING);
	if (settings.rotation) {
		run_window_path(window, &path);
		return open_path(path.data,
				 O_WRONLY | APPENDING | O_CREAT | O_NOFOLLOW);
	}

	long first = open_if_ours(run.path);

	for (int number = 0; first < 0 && number < MAX_RETIRED; number++) {
		path = TEXT_IN(buffer);
		add_retired_name(&path, run.path, number);

		long descriptor = open_if_ours(path.data);

		if (descriptor >= 0)
			return descriptor;
		if (descriptor == -ENOENT)
			break;
	}
	return first;
}

static bool is_in_use(const char *path)
{
	long descriptor = open_path(path, O_RDONLY | APPENDING | O_NOFOLLOW);

	if (descriptor < 0)
		return false;

	bool in_use = SYS(flock, descriptor, LOCK_EX | LOCK_NB) == -EWOULDBLOCK;

	SYS(close, descriptor);
	return in_use;
}

static long retire(const char *path)
{
	char buffer[PATH_MAX + 64];

	for (int number = 0; number < MAX_RETIRED; number++) {
		struct text name = TEXT_IN(buffer);

		add_retired_name(&name, path, number);
		if (!is_in_use(name.data))
			return SYS(renameat, AT_FDCWD, path, AT_FDCWD,
				   name.data);
	}
	return -EBUSY;
}

/* Runs that start together take turns. A folder that somebody else keeps
 * locked delays the start only briefly. */
static long lock_folder(void)
{
	enum { MOST_ROUNDS = 1000 };
	char buffer[PATH_MAX];
	struct text folder = TEXT_IN(buffer);

	text_add_bytes(&folder, run.path,
		       strrchr(run.path, '/') + 1 - run.path);

	long descriptor =
		open_path(folder.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (int round = 0;
	     SYS(flock, descriptor, LOCK_EX | LOCK_NB) == -EWOULDBLOCK &&
	     round < MOST_ROUNDS;)
		sys_wait_a_little(&round);
	return descriptor;
}

/* A link that the user named stands for its target. So that a mistake cannot
 * move a system file aside, the target must be empty or a samples file. */
static long follow_link(struct stat *status)
{
	char buffer[32];
	struct text link = TEXT_IN(buffer);
	uint64_t id;

	if (SYS(newfstatat, AT_FDCWD, run.path, status) == 0 &&
	    !S_ISREG(status->st_mode))
		return 0;

	long descriptor = open_path(run.path, O_RDWR | APPENDING | O_CREAT);

	if (descriptor < 0)
		return descriptor;
	SYS(fstat, descriptor, status);
	text_add(&link, "/proc/self/fd/");
	text_add_number(&link, descriptor, 10, 0);

	long length =
		status->st_size > 0 && !read_file_id((int)descriptor, &id) ?
			-EEXIST :
			SYS(readlinkat, AT_FDCWD, link.data, run.path,
			    sizeof(run.path) - 1);

	SYS(close, descriptor);
	if (length > 0)
		run.path[length] = '\0';
	return MIN(length, 0);
}

static long open_device(void)
{
	run.state = RUN_RECORDS_TO_DEVICE;
	settings.rotation = 0;

	long descriptor = run_file_open(0);

	/* The reader of a named pipe may be starting alongside us. */
	for (int round = 0; descriptor == -ENXIO && sys_wait_a_little(&round);)
		descriptor = run_file_open(0);
	if (descriptor >= 0)
		SYS(fcntl, descriptor, F_SETPIPE_SZ, PIPE_SIZE);
	return descriptor;
}

static long open_and_mark(int flags, bool is_empty)
{
	long descriptor =
		open_path(run.path, O_RDWR | APPENDING | O_NOFOLLOW | flags);
	long result = 0;

	if (descriptor < 0)
		return descriptor;
	SYS(flock, descriptor, LOCK_SH | LOCK_NB);
	run.file_id = run.id;
	if (is_empty)
		result = run_file_write_record((int)descriptor, RECORD_FILE,
					       &run.file_id, 1);
	/* On a shared disk, another host's mark may have come first. */
	if (result == 0 && !read_file_id((int)descriptor, &run.file_id))
		result = -EEXIST;
	if (result < 0)
		SYS(close, descriptor);
	return result < 0 ? result : descriptor;
}

static long look_at_output(struct stat *status)
{
	*status = (struct stat){ 0 };
	return SYS(newfstatat, AT_FDCWD, run.path, status, AT_SYMLINK_NOFOLLOW);
}

static long create_in_locked_folder(void)
{
	struct stat status;
	bool exists = look_at_output(&status) == 0;
	bool is_empty = status.st_size == 0;
	/* An empty file may be one that the shell has opened for us. */
	bool is_reused = S_ISREG(status.st_mode) &&
			 (settings.append || (is_empty && settings.output));

	if (is_reused)
		return open_and_mark(0, is_empty);

	long result = exists ? retire(run.path) : 0;

	return result < 0 ? result : open_and_mark(O_CREAT | O_EXCL, true);
}

static long create(void)
{
	struct stat status;

	look_at_output(&status);
	if (S_ISLNK(status.st_mode) && settings.output) {
		long result = follow_link(&status);

		if (result < 0)
			return result;
	}
	if (status.st_mode && !S_ISREG(status.st_mode) &&
	    !S_ISLNK(status.st_mode))
		return open_device();
	if (settings.rotation)
		return run_file_open(0);

	long folder = lock_folder();
	long descriptor = create_in_locked_folder();

	if (folder >= 0)
		SYS(close, folder);
	return descriptor;
}

long run_file_create(struct text *error)
{
	long descriptor = create();

	if (descriptor < 0)
		text_add(error, "cannot write ", run.path, ": ",
			 descriptor == -EEXIST ?
				 "it exists and is not a samples file" :
				 text_of_error(descriptor));
	return descriptor;
}
