/* tree.h - a small JSON document as yajl's tree. The tree takes several times the memory of its text, so it
 * is for a header's value, a line of a log or a saved summary, and never for a list of events. */
#ifndef TRACEPEAK_JSON_TREE_H
#define TRACEPEAK_JSON_TREE_H

#include "base/buffer.h"

#include <yajl/yajl_tree.h>

/* The tree of `text`, which the caller frees with yajl_tree_free. Returns NULL unless json_is_one_value
 * holds for the text, so trim it first. */
yajl_val json_tree_parse(struct slice text);

/* The first member of that name, borrowed from the tree. Returns NULL if there is none, or if `object` is
 * NULL or not an object, so that calls can be nested. Time is linear in the number of members. */
yajl_val json_tree_member(yajl_val object, const char *key);

/* A string's contents, or a number as it was written; empty for anything else, and for NULL.
 * The text is borrowed from the tree, and has a NUL after it. */
struct slice json_tree_text(yajl_val value);

/* The json_tree_text of the json_tree_member: empty if there is no such member. */
struct slice json_tree_member_text(yajl_val object, const char *key);

#endif
