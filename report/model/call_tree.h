/* Stacks merged by function. */
#ifndef REPORT_MODEL_CALL_TREE_H
#define REPORT_MODEL_CALL_TREE_H

#include "report/model/tally.h"

typedef struct {
	uint32_t function;
	uint32_t parent;
	uint32_t depth;
	/* The nodes from this one up to `end` are its subtree. */
	uint32_t end;
	/* Of the stacks that end here, and of those that pass through too. */
	Cost self;
	Cost total;
} CallNode;

/* Every CallNode that has samples, in preorder, with heavier siblings first.
 * Node 0 is the root: depth 0, and NO_ID for function and parent. An inverted
 * tree reads each stack from its leaf. */
GArray *call_tree_create(const Profile *profile, bool inverted);

#define CALL_TREE_MOST_NODES 8000000

/* The same without the nodes whose total is below `lightest`, which is far
 * quicker for a large inverted tree. Sets `*pruned` if there were any. Returns
 * NULL if more than CALL_TREE_MOST_NODES remain. */
GArray *call_tree_create_heavy(const Profile *profile, bool inverted,
			       uint64_t lightest, bool *pruned);

#endif
