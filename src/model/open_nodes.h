/* open_nodes.h - the nodes of a backward pass that one thread is in. They nest where a node or a hook runs a
 * backward pass of its own. It is shown the thread's nodes in order, and is empty when zeroed. */
#ifndef TRACEPEAK_MODEL_OPEN_NODES_H
#define TRACEPEAK_MODEL_OPEN_NODES_H

#include "base/alloc.h"
#include "base/names.h"
#include "store/record.h"

#include <stdbool.h>

/* Outermost first. */
typedef ARRAY(struct record) open_nodes;

/* Drops the nodes that have ended by then, and returns the innermost of the rest, or NULL. */
const struct record *open_nodes_at(open_nodes *nodes, int64_t time);

void open_nodes_add(open_nodes *nodes, const struct record *node);

/* Whether the operator is the node's own work, such as AddmmBackward0. The two share a sequence number. But
 * if a hook runs an operator first, the profiler numbers only the work, which is then known by its name. */
bool open_nodes_is_work(const struct record *node, const struct record *op, const struct names *names);

#endif
