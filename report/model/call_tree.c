#include "report/model/call_tree.h"

#include "report/base/array.h"

/* Nodes in the order found: a node's pair is its parent and its function. */
typedef struct {
	PairIndex index;
	GArray *costs;
} Draft;

static uint32_t draft_add(Draft *draft, uint32_t parent, uint32_t function)
{
	uint32_t id = pair_index_add(&draft->index, parent, function);

	if (id == draft->costs->len)
		g_array_set_size(draft->costs, id + 1);
	return id;
}

static Tally *draft_tally(const Draft *draft, uint32_t id)
{
	return &g_array_index(draft->costs, Tally, id);
}

static void draft_init(Draft *draft)
{
	*draft = (Draft){ .costs = array_of(Tally) };
	draft_add(draft, NO_ID, NO_ID);
}

static void draft_deinit(Draft *draft)
{
	pair_index_clear(&draft->index);
	g_array_unref(draft->costs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_deinit)

static void merge_stacks(Draft *draft, const Profile *profile)
{
	g_autofree Cost *costs = tally_stacks(profile);
	g_autofree uint32_t *nodes = g_new0(uint32_t, profile->stacks->len);

	for (uint32_t id = 1; id < profile->stacks->len; id++) {
		uint32_t parent = profile_stack(profile, id)->parent;

		nodes[id] = draft_add(draft, nodes[parent],
				      profile_leaf(profile, id)->function);
		cost_add(&draft_tally(draft, nodes[id])->self, &costs[id]);
	}
}

static void invert(Draft *inverted, const Draft *draft)
{
	const Pair *pairs = draft->index.pairs;

	for (uint32_t id = 1; id < draft->index.count; id++) {
		const Cost *cost = &draft_tally(draft, id)->self;
		uint32_t node = 0;

		if (cost_is_empty(cost))
			continue;
		for (uint32_t at = id; at; at = (uint32_t)pairs[at].first)
			node = draft_add(inverted, node, pairs[at].second);
		cost_add(&draft_tally(inverted, node)->self, cost);
	}
}

typedef struct {
	const Draft *draft;
	const Profile *profile;
} Order;

static int compare_siblings(const void *left, const void *right, void *data)
{
	const Order *order = data;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const Pair *pairs = order->draft->index.pairs;
	int by_weight = COMPARE(draft_tally(order->draft, b)->total.weight,
				draft_tally(order->draft, a)->total.weight);

	if (by_weight)
		return by_weight;
	return strcmp(profile_function(order->profile, pairs[a].second)->name,
		      profile_function(order->profile, pairs[b].second)->name);
}

/* What placing a draft node in preorder needs. */
typedef struct {
	uint32_t size;
	uint32_t position;
	uint32_t first_child;
	uint32_t next_sibling;
} Layout;

static Layout *sum_subtrees(Draft *draft)
{
	Layout *layout = g_new0(Layout, draft->index.count);

	for (uint32_t id = draft->index.count; id-- > 0;) {
		Tally *tally = draft_tally(draft, id);
		uint32_t parent = (uint32_t)draft->index.pairs[id].first;

		cost_add(&tally->total, &tally->self);
		if (id && cost_is_empty(&tally->total))
			continue;
		layout[id].size++;
		if (!id)
			break;
		cost_add(&draft_tally(draft, parent)->total, &tally->total);
		layout[parent].size += layout[id].size;
		layout[id].next_sibling = layout[parent].first_child;
		layout[parent].first_child = id;
	}
	return layout;
}

static void place_children(Layout *layout, uint32_t parent, GArray *children,
			   Order *order)
{
	uint32_t position = layout[parent].position + 1;
	uint32_t first = layout[parent].first_child;

	if (!first)
		return;
	layout[first].position = position;
	if (!layout[first].next_sibling)
		return;
	g_array_set_size(children, 0);
	for (uint32_t id = first; id; id = layout[id].next_sibling)
		array_add(children, &id);
	g_array_sort_with_data(children, compare_siblings, order);
	array_each(const uint32_t, child, children) {
		layout[*child].position = position;
		position += layout[*child].size;
	}
}

static GArray *arrange(Draft *draft, const Profile *profile)
{
	g_autofree Layout *layout = sum_subtrees(draft);
	g_autoptr(GArray) children = array_of(uint32_t);
	GArray *tree = g_array_set_size(array_of(CallNode), layout[0].size);
	CallNode *nodes = (CallNode *)tree->data;
	Order order = { draft, profile };

	for (uint32_t id = 0; id < draft->index.count; id++) {
		const Pair *pair = &draft->index.pairs[id];

		if (!layout[id].size)
			continue;

		uint32_t parent = id ? layout[pair->first].position : NO_ID;

		nodes[layout[id].position] = (CallNode){
			.function = pair->second,
			.parent = parent,
			.depth = id ? nodes[parent].depth + 1 : 0,
			.end = layout[id].position + layout[id].size,
			.self = draft_tally(draft, id)->self,
			.total = draft_tally(draft, id)->total,
		};
		place_children(layout, id, children, &order);
	}
	return tree;
}

GArray *call_tree_create(const Profile *profile, bool inverted)
{
	g_auto(Draft) top_down;
	g_auto(Draft) bottom_up;

	draft_init(&top_down);
	draft_init(&bottom_up);
	merge_stacks(&top_down, profile);
	if (inverted)
		invert(&bottom_up, &top_down);
	return arrange(inverted ? &bottom_up : &top_down, profile);
}
