/* Signal-safe. */
#include "libsampler/count/borrowed.h"

#include <link.h>

#include "libsampler/base/sys.h"
#include "libsampler/control/library.h"
#include "libsampler/count/home.h"
#include "libsampler/output/chunk.h"
#include "libsampler/record/stream.h"
#include "libsampler/record/unloading.h"

#define LIST_COUNT 256

/* All under the stream's lock. The lists are by the hash of `start`. */
static struct borrowed *lists[LIST_COUNT];
static struct schedule schedule;
static bool has_just_forked;

static struct borrowed **find_link(const void *start)
{
	struct borrowed **link =
		&lists[checksum_mix(0, (uintptr_t)start) % LIST_COUNT];

	while (*link && (*link)->start != start)
		link = &(*link)->next;
	return link;
}

static void destroy(struct borrowed *borrowed)
{
	SYS(munmap, borrowed, borrowed->own_size);
}

static void end_loan(struct borrowed *borrowed)
{
	*find_link(borrowed->start) = borrowed->next;
	destroy(borrowed);
}

/* `visit` may end the loan. */
static void visit_loans(void (*visit)(struct borrowed *, const void *),
			const void *argument)
{
	for (size_t i = 0; i < LIST_COUNT; i++) {
		for (struct borrowed *each = lists[i], *next; each;
		     each = next) {
			next = each->next;
			visit(each, argument);
		}
	}
}

static bool is_in_program(const struct borrowed *borrowed)
{
	return borrowed->home == _r_debug.r_map;
}

/* The program may have unmapped it, or unloaded it past our wrapper. */
static bool is_there(const struct borrowed *borrowed)
{
	uintptr_t start = (uintptr_t)borrowed->start;

	if (is_in_program(borrowed))
		return true;
	if (home_of(borrowed->start) != borrowed->home)
		return false;
	for (uintptr_t at = start; at < start + borrowed->size;
	     at = (at | (ARCH_PAGE_SIZE - 1)) + 1)
		if (!sys_is_readable(at))
			return false;
	return true;
}

/* A dlclose() that begins later will wait for the stream's lock. */
static bool is_safe_to_read(const struct borrowed *borrowed)
{
	return (!borrowed->home || is_in_program(borrowed) ||
		unloading_count() == 0) &&
	       is_there(borrowed);
}

static void save(struct borrowed *borrowed)
{
	borrowed->kind->write(borrowed, &schedule);
	borrowed->is_listed = true;
}

static void save_if_safe(struct borrowed *borrowed, const void *unused)
{
	(void)unused;
	if (is_safe_to_read(borrowed))
		save(borrowed);
}

static void save_all(void)
{
	visit_loans(save_if_safe, NULL);
}

static void save_all_if_due(void)
{
	schedule_run(&schedule, save_all);
}

static void discard(struct borrowed *borrowed, const void *argument)
{
	bool in_child = *(const bool *)argument;

	if (in_child ? is_there(borrowed) : is_safe_to_read(borrowed))
		borrowed->kind->discard(borrowed, in_child);
	if (!in_child)
		borrowed->is_listed = false;
}

static void discard_all(bool in_child)
{
	visit_loans(discard, &in_child);
	has_just_forked = in_child;
}

static void list_again(struct borrowed *borrowed, const void *unused)
{
	(void)unused;
	if (!has_just_forked || !borrowed->kind->is_listed_once)
		borrowed->is_listed = false;
}

static void list_all_again(void)
{
	visit_loans(list_again, NULL);
	has_just_forked = false;
}

/* Not every module says that it is finalized, so each is saved in advance,
 * unless another dlclose() is under way. */
static void save_if_unloadable(struct borrowed *borrowed, const void *unused)
{
	(void)unused;
	if (borrowed->home && !is_in_program(borrowed) &&
	    unloading_count() == 1 && is_there(borrowed))
		save(borrowed);
}

/* This thread holds the loader's lock, so no other can unmap anything. */
static void end_if_at_home(struct borrowed *borrowed, const void *home)
{
	if (!home || borrowed->home != home)
		return;
	if (is_there(borrowed))
		save(borrowed);
	end_loan(borrowed);
}

static void end_if_gone(struct borrowed *borrowed, const void *unused)
{
	(void)unused;
	if (home_of(borrowed->start) != borrowed->home)
		end_loan(borrowed);
}

static bool lock(void)
{
	return stream_is_open() && stream_is_ours() && stream_lock();
}

static void unlock(void)
{
	chunk_flush();
	stream_unlock();
}

static void follow_unload(enum unload_step step, const void *module)
{
	if (!lock())
		return;
	if (step == UNLOAD_BEGINS)
		visit_loans(save_if_unloadable, NULL);
	else if (step == UNLOAD_FINALIZED)
		visit_loans(end_if_at_home, home_of(module));
	else
		visit_loans(end_if_gone, NULL);
	unlock();
}

static struct extension extension = {
	.unload = follow_unload,
	.describe = save_all_if_due,
	.stream_began = list_all_again,
	.write_counts = save_all,
	.discard_counts = discard_all,
};

void *borrowed_create(const struct borrowed_kind *kind, size_t own_size,
		      const void *start, size_t size)
{
	library_start();
	if (!stream_is_open())
		return NULL;

	struct borrowed *borrowed = sys_map(own_size);

	if (borrowed)
		*borrowed = (struct borrowed){ .kind = kind,
					       .start = start,
					       .size = size,
					       .home = home_of(start),
					       .own_size = own_size };
	else
		stream_add_note("Memory ran out, so some counts are missing.");
	return borrowed;
}

static void add_undisturbed(void *argument)
{
	struct borrowed *borrowed = argument;
	bool is_added = false;

	extension_register(&extension);
	if (lock()) {
		struct borrowed **link = find_link(borrowed->start);

		is_added = !*link;
		if (is_added)
			*link = borrowed;
		stream_unlock();
	}
	if (!is_added)
		destroy(borrowed);
}

void borrowed_add(struct borrowed *borrowed)
{
	thread_work_undisturbed(add_undisturbed, borrowed);
}

static void return_undisturbed(void *start)
{
	if (!lock())
		return;

	struct borrowed *borrowed = *find_link(start);

	if (borrowed) {
		if (is_there(borrowed))
			save(borrowed);
		end_loan(borrowed);
	}
	unlock();
}

void borrowed_return(const void *start)
{
	thread_work_undisturbed(return_undisturbed, (void *)start);
}
