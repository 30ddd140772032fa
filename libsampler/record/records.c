/* Signal-safe. */
#include "libsampler/record/records.h"

#include "libsampler/base/clock.h"
#include "libsampler/base/sys.h"
#include "libsampler/output/chunk.h"
#include "libsampler/setup/run.h"
#include "libsampler/setup/settings.h"

#define MAX_COMMAND 2048
#define CUT_MARK "..."

/* The arguments, encoded. A long command is cut short, and ends in the mark. */
LARGE uint8_t
	encoded_command[MAX_COMMAND + 2 * FORMAT_MAX_VARINT + sizeof(CUT_MARK)];
static size_t command_size, argument_count;

static void add_argument(const char *text, size_t size)
{
	command_size =
		record_put_text(encoded_command + command_size, text, size) -
		encoded_command;
	argument_count++;
}

void records_set_command(char *const *arguments)
{
	for (; *arguments; arguments++) {
		size_t size = strlen(*arguments);
		size_t room = MAX_COMMAND - MIN(command_size, MAX_COMMAND);

		if (room > 0)
			add_argument(*arguments, MIN(size, room));
		if (size > room || room == 0) {
			add_argument(CUT_MARK, strlen(CUT_MARK));
			return;
		}
	}
}

static uint64_t since_run_began(int64_t now)
{
	return MAX(now - (int64_t)run.start_time, 0);
}

void records_write_process(unsigned int flags, pid_t pid, int64_t now)
{
	long parent = SYS(getppid);
	uint8_t *out = record_begin(RECORD_PROCESS);

	out = varint_put(out, run.id);
	out = varint_put(out, flags);
	out = varint_put(out, MAX(pid, 0));
	out = varint_put(out, MAX(parent, 0));
	out = varint_put(out, run.start_real_time);
	out = varint_put(out, since_run_began(now));
	out = varint_put(out, settings.clock);
	out = varint_put(out, settings.timer);
	out = varint_put(out, settings.period);
	out = varint_put(out, settings.tick);
	out = record_put_text(out, settings.host, strlen(settings.host));
	out = varint_put(out, settings.rank + 1);
	out = varint_put(out, argument_count);
	record_end((uint8_t *)memcpy(out, encoded_command, command_size) +
		   command_size);
}

void records_write_usage(struct usage usage, uint64_t lost, int64_t now,
			 enum process_end end)
{
	uint8_t *out = record_begin(RECORD_USAGE);

	out = varint_put(out, since_run_began(now));
	out = varint_put(out, usage.own);
	out = varint_put(out, usage.children);
	out = varint_put(out, MIN(usage.stopped, usage.own));
	out = varint_put(out, lost);
	record_end(varint_put(out, end));
}

static int64_t time_used_by(const struct thread *thread, int64_t now)
{
	if (!usage_is_unbroken() || settings.clock == SAMPLE_CLOCK_USER)
		return 0;
	if (settings.clock == SAMPLE_CLOCK_WALL)
		return now - thread->start_time;
	return clock_read(clock_of_thread(thread->tid, CPU_EXACT)) -
	       thread->used_before_start;
}

uint8_t *records_put_thread(uint8_t *out, const struct thread *thread,
			    int64_t now)
{
	int64_t used = now ? time_used_by(thread, now) : 0;
	size_t name_size = 0;

	while (name_size < THREAD_NAME_SIZE && thread->name[name_size])
		name_size++;
	out = varint_put(out, thread->id);
	out = varint_put(out, MAX(thread->tid, 0));
	out = varint_put(out, MAX(used, 0));
	return record_put_text(out, thread->name, name_size);
}

void records_write_live_threads(int64_t now)
{
	for_each_thread(thread)
		if (thread->is_described)
			record_end(records_put_thread(
				record_begin(RECORD_THREAD), thread, now));
}
