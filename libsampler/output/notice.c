/* Signal-safe. */
#include "libsampler/output/notice.h"

#include <sys/stat.h>
#include <unistd.h>

#include "libsampler/base/sys.h"
#include "libsampler/setup/run_file.h"

#define MAX_LINE 1024

static struct stat original_stderr;

void notice_init(void)
{
	SYS(fstat, STDERR_FILENO, &original_stderr);
}

static bool stderr_is_original(void)
{
	struct stat now = { 0 };

	return SYS(fstat, STDERR_FILENO, &now) == 0 &&
	       now.st_dev == original_stderr.st_dev &&
	       now.st_ino == original_stderr.st_ino;
}

void notice_tell_list(const char *const *strings)
{
	char buffer[MAX_LINE];
	struct text line = TEXT_IN(buffer);

	text_add(&line, "sampler: ");
	text_add_list(&line, strings);
	for (size_t i = 0; i < line.length; i++)
		if ((unsigned char)buffer[i] < ' ' || buffer[i] == '\x7f')
			buffer[i] = '?';
	buffer[line.length] = '\n';

	BLOCK_SIGNALS_IN_SCOPE();
	if (stderr_is_original())
		run_file_write(STDERR_FILENO, buffer, line.length + 1);
}
