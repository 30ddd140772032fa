/* Makes each run's weights add up to the time that the kernel measured.
 *
 * The books balance for a whole run, not for each process: a process shorter
 * than a period is sampled only by chance, and that sample stands for all the
 * others like it. Too much weight is scaled down; too little is never scaled
 * up, but left as [unsampled], with whoever is known to have used the time. */
#include "report/read/recording.h"

/* A run, a stream or a thread. */
typedef struct Account {
	uint64_t measured;
	uint64_t exact;
	uint64_t estimated;
	/* The sums of its members' `measured` and shortfalls. */
	uint64_t members_measured;
	uint64_t members_short;
	uint32_t members;
	/* A run's first process, if it was seen to exit. */
	struct Account *exited_root;
	/* Its share of the unsampled time, and what is left to hand down. */
	uint64_t unsampled;
	uint64_t unshared;
} Account;

typedef struct {
	Recording *recording;
	Account *runs;
	Account *streams;
	Account *threads;
	/* One more than the [unsampled] thread of each process, or 0. */
	uint32_t *stand_ins;
} Books;

static uint64_t less(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static uint64_t scale(uint64_t value, uint64_t part, uint64_t whole)
{
	return part >= whole ? value : (unsigned __int128)value * part / whole;
}

static uint64_t shortfall(const Account *account)
{
	return less(account->measured, account->exact + account->estimated);
}

static void enter_member(Account *owner, const Account *member)
{
	owner->members++;
	owner->members_measured += member->measured;
	owner->members_short += shortfall(member);
}

static void extend_member(Account *owner, Account *member, uint64_t time)
{
	owner->members_short -= shortfall(member);
	member->measured += time;
	owner->members_measured += time;
	owner->members_short += shortfall(member);
}

/* Hands down unsampled time in proportion to the shortfalls. What the members'
 * own clocks do not cover has a claim too, and stays with the owner. */
static void take_share(Account *owner, Account *member)
{
	uint64_t claims = owner->members_short +
			  less(owner->measured, owner->members_measured);
	uint64_t share = scale(shortfall(member), owner->unsampled, claims);

	member->unsampled = member->unshared = MIN(share, owner->unshared);
	owner->unshared -= member->unsampled;
}

static void add_weights(Books *books)
{
	const Recording *recording = books->recording;

	array_each(const Sample, sample, recording->profile->samples) {
		const RawContext *context =
			recording_context(recording, sample->context);

		if (context->head & SAMPLE_ESTIMATED)
			books->threads[context->thread].estimated +=
				sample->weight;
		else
			books->threads[context->thread].exact += sample->weight;
	}
	for (uint32_t id = 0; id < recording->threads->len; id++) {
		const RawThread *raw = recording_thread(recording, id);
		Account *thread = &books->threads[id];
		Account *stream = &books->streams[raw->stream];

		/* A thread's clock knows nothing of a reset. */
		if (!recording_stream(recording, raw->stream)->was_reset)
			thread->measured = raw->used_ns;
		stream->exact += thread->exact;
		stream->estimated += thread->estimated;
		enter_member(stream, thread);
	}
}

/* Parents' and sampler-run's figures include time that is not wanted here. */
static bool spoils_tree_figures(const Profile *profile, const Stream *stream)
{
	return profile->clock == SAMPLE_CLOCK_WALL || stream->left_out ||
	       stream->stopped_ns || stream->was_reset ||
	       stream->flags & PROCESS_CONTINUED ||
	       stream->end == PROCESS_ROTATED;
}

static void measure(Books *books)
{
	const Recording *recording = books->recording;
	const Profile *profile = recording->profile;

	for (uint32_t id = 0; id < recording->streams->len; id++) {
		const Stream *raw = recording_stream(recording, id);
		Account *stream = &books->streams[id];
		Account *run = &books->runs[raw->run];

		if (spoils_tree_figures(profile, raw))
			recording_run(recording, raw->run)->own_use_only = true;
		if (raw->left_out)
			continue;
		stream->measured = less(raw->used_ns, raw->stopped_ns);
		if (raw->end == PROCESS_RUNNING)
			stream->measured = MAX(stream->measured, stream->exact);
		if (raw->flags & PROCESS_ROOT)
			run->measured += stream->measured + raw->children_ns;
		if (raw->flags & PROCESS_ROOT && raw->end == PROCESS_EXITED)
			run->exited_root = stream;
		run->exact += stream->exact;
		run->estimated += stream->estimated;
		enter_member(run, stream);
	}
	for (uint32_t id = 0; id < recording->runs->len; id++) {
		const RawRun *raw = recording_run(recording, id);
		Account *run = &books->runs[id];
		uint64_t waited = raw->user_ns;

		if (profile->clock == SAMPLE_CLOCK_CPU)
			waited += raw->system_ns;
		if (raw->own_use_only || raw->run == NO_ID)
			run->measured = waited = 0;
		run->measured = MAX(run->measured, run->members_measured);
		/* The first process went on using time after its last record. */
		if (run->exited_root && waited > run->measured)
			extend_member(run, run->exited_root,
				      waited - run->measured);
		run->measured = MAX(run->measured, waited);
		run->unsampled = run->unshared = shortfall(run);
	}
}

static void scale_down(const Books *books)
{
	const Recording *recording = books->recording;

	array_each(Sample, sample, recording->profile->samples) {
		const RawContext *context =
			recording_context(recording, sample->context);
		uint32_t stream =
			recording_thread(recording, context->thread)->stream;
		const Account *run =
			&books->runs[recording_stream(recording, stream)->run];

		if (context->head & SAMPLE_ESTIMATED)
			sample->weight = scale(sample->weight,
					       less(run->measured, run->exact),
					       run->estimated);
		else
			sample->weight = scale(sample->weight, run->measured,
					       run->exact);
	}
}

static void charge_thread(Profile *profile, uint32_t thread, uint64_t weight)
{
	if (!weight)
		return;

	Context context = { .thread = thread, .unsampled = true };
	uint32_t frame = profile_add_made_up_frame(profile, UNSAMPLED_NAME);
	Sample sample = {
		.weight = weight,
		.stack = profile_add_stack(profile, EMPTY_PATH, frame),
		.context = array_add(profile->contexts, &context),
	};

	array_add(profile->samples, &sample);
}

static uint32_t add_stand_in(Profile *profile, uint32_t process)
{
	return array_add(profile->threads,
			 &(Thread){ UNSAMPLED_NAME, 0, process });
}

static void charge_threads(Books *books)
{
	const Recording *recording = books->recording;

	for (uint32_t id = 0; id < recording->threads->len; id++) {
		const RawThread *raw = recording_thread(recording, id);
		Account *stream = &books->streams[raw->stream];
		Account *thread = &books->threads[id];

		/* What starting and ending the process may take. */
		uint64_t overhead =
			2 * recording->profile->tick_ns + stream->measured / 50;

		take_share(stream, thread);
		/* Brief threads leave no record, so a lone one gets the rest
		 * only if its own clock does not show that others used it. */
		if (stream->members == 1 &&
		    (!thread->measured || stream->unshared <= overhead)) {
			thread->unsampled += stream->unshared;
			stream->unshared = 0;
		}
		charge_thread(recording->profile, raw->thread,
			      thread->unsampled);
	}
}

/* Shares are rounded down, and what that leaves is no one's time. */
static bool has_remainder(const Account *account)
{
	return account->unshared > account->members;
}

static void charge_remainders(Books *books)
{
	const Recording *recording = books->recording;
	Profile *profile = recording->profile;

	for (uint32_t id = 0; id < recording->streams->len; id++) {
		uint32_t process = recording_stream(recording, id)->process;

		if (!has_remainder(&books->streams[id]))
			continue;
		if (!books->stand_ins[process])
			books->stand_ins[process] =
				add_stand_in(profile, process) + 1;
		charge_thread(profile, books->stand_ins[process] - 1,
			      books->streams[id].unshared);
	}
	for (uint32_t id = 0; id < recording->runs->len; id++) {
		const RawRun *run = recording_run(recording, id);

		if (!has_remainder(&books->runs[id]))
			continue;

		Process children = { .name = UNSAMPLED_NAME,
				     .command = UNSAMPLED_NAME,
				     .host = run->first->host,
				     .rank = run->first->rank,
				     .run = run->run };
		uint32_t process = array_add(profile->processes, &children);

		charge_thread(profile, add_stand_in(profile, process),
			      books->runs[id].unshared);
	}
}

void reconcile_time(Recording *recording)
{
	g_autofree Account *runs = g_new0(Account, recording->runs->len + 1);
	g_autofree Account *streams =
		g_new0(Account, recording->streams->len + 1);
	g_autofree Account *threads =
		g_new0(Account, recording->threads->len + 1);
	g_autofree uint32_t *stand_ins =
		g_new0(uint32_t, recording->profile->processes->len + 1);
	Books books = { recording, runs, streams, threads, stand_ins };

	add_weights(&books);
	measure(&books);
	scale_down(&books);
	for (uint32_t id = 0; id < recording->streams->len; id++)
		take_share(&runs[recording_stream(recording, id)->run],
			   &streams[id]);
	charge_threads(&books);
	charge_remainders(&books);
}
