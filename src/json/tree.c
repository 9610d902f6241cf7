#include "json/tree.h"

#include "base/alloc.h"
#include "json/parser.h"

#include <stdlib.h>
#include <string.h>

yajl_val json_tree_parse(struct slice text)
{
    /* yajl's own builder allows comments, and has no limit on nesting though it frees by recursion. */
    if (!json_is_one_value(text))
        return NULL;
    char *terminated = alloc_check(strndup(text.data, text.length));
    yajl_val tree = yajl_tree_parse(terminated, NULL, 0);
    free(terminated);
    /* The text is valid, so only a lack of memory leaves no tree. */
    return alloc_check(tree);
}

yajl_val json_tree_member(yajl_val object, const char *key)
{
    if (!YAJL_IS_OBJECT(object))
        return NULL;
    const char *path[] = {key, NULL};
    return yajl_tree_get(object, path, yajl_t_any);
}

struct slice json_tree_text(yajl_val value)
{
    if (YAJL_IS_STRING(value))
        return slice_of(value->u.string);
    if (YAJL_IS_NUMBER(value))
        return slice_of(value->u.number.r);
    return slice_of("");
}

struct slice json_tree_member_text(yajl_val object, const char *key)
{
    return json_tree_text(json_tree_member(object, key));
}
