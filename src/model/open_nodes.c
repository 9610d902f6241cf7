#include "model/open_nodes.h"

#include <string.h>

const struct record *open_nodes_at(open_nodes *nodes, int64_t time)
{
    while (nodes->count > 0 && ARRAY_LAST(*nodes).span.end <= time)
        nodes->count--;
    return nodes->count > 0 ? &ARRAY_LAST(*nodes) : NULL;
}

void open_nodes_add(open_nodes *nodes, const struct record *node)
{
    open_nodes_at(nodes, node->time);
    *ARRAY_PUSH(*nodes) = *node;
}

bool open_nodes_is_work(const struct record *node, const struct record *op, const struct names *names)
{
    if (node->span.correlation >= 0)
        return op->span.correlation == node->span.correlation;
    const char *separator = strstr(names_text(names, node->span.name), ": ");
    return separator && strcmp(separator + strlen(": "), names_text(names, op->span.name)) == 0;
}
