/* Signal-safe. */
#include "libsampler/output/notice.h"

#include <unistd.h>

#include "libsampler/base/sys.h"
#include "libsampler/output/file_identity.h"
#include "libsampler/setup/run_file.h"

#define MAX_LINE 1024

static struct file_identity original_stderr;

void notice_init(void)
{
	file_identity_read(STDERR_FILENO, &original_stderr);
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
	if (file_identity_holds(STDERR_FILENO, &original_stderr, false))
		run_file_write(STDERR_FILENO, buffer, line.length + 1);
}
