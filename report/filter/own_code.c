#include "report/base/array.h"
#include "report/filter/filter.h"

/* What is left of a stack. */
typedef struct {
	uint32_t stack;
	bool has_own_code;
	/* The leaf's address has kept a frame, which it can be inlined into. */
	bool address_kept;
} Rest;

static const SymbolFunction *symbol_of(const Profile *profile, uint32_t frame)
{
	uint32_t function = profile_frame(profile, frame)->function;

	return profile_function(profile, function)->symbol;
}

static bool is_system(const Profile *profile, uint32_t frame)
{
	return symbol_of(profile, frame) && symbol_of(profile, frame)->system;
}

/* The user's code may be inlined into a library's, as a lambda is into
 * std::sort. `copies` remembers the real frames made for such code. */
static uint32_t as_real_frame(Profile *profile, uint32_t *copies, uint32_t id)
{
	Frame frame = *profile_frame(profile, id);

	if (!frame.inlined)
		return id;
	frame.inlined = false;
	if (!copies[id])
		copies[id] = array_add(profile->frames, &frame);
	return copies[id];
}

void filter_own_code(Profile *profile)
{
	uint32_t count = profile->stacks->len;
	g_autofree Rest *rests = g_new0(Rest, count);
	g_autofree uint32_t *copies = g_new0(uint32_t, profile->frames->len);

	for (uint32_t id = 1; id < count; id++) {
		uint32_t frame = profile_stack(profile, id)->frame;
		Rest *rest = &rests[id];

		*rest = rests[profile_stack(profile, id)->parent];
		rest->address_kept &= profile_frame(profile, frame)->inlined;
		if (is_system(profile, frame))
			continue;
		if (!rest->address_kept)
			frame = as_real_frame(profile, copies, frame);
		rest->stack = profile_add_stack(profile, rest->stack, frame);
		rest->has_own_code |= symbol_of(profile, frame) != NULL;
		rest->address_kept = true;
	}

	uint32_t system = profile_add_made_up_frame(profile, "[system code]");

	array_each(Sample, sample, profile->samples) {
		const Rest *rest = &rests[sample->stack];
		uint32_t leaf = profile_stack(profile, sample->stack)->frame;

		sample->stack = rest->stack;
		if (!rest->has_own_code && is_system(profile, leaf))
			sample->stack =
				profile_add_stack(profile, rest->stack, system);
	}
	array_keep(CallCount, call, profile->calls,
		   !is_system(profile, call->callee));
	array_each(CallCount, call, profile->calls)
		if (is_system(profile, call->caller))
			call->caller = system;
}
