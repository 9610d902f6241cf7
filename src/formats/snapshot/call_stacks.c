#include "formats/snapshot/call_stacks.h"

#include "base/text_match.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define OPERATOR_PREFIX "at::_ops::"
#define OPERATOR_SUFFIX "::call("
#define AUTOGRAD_PREFIX "torch::autograd::"
#define NODE_SUFFIX "::apply("

/* A C++ frame has a file such as "??", "", "engine.cpp" or "/usr/include/c++/11/functional", or else its
 * program's. A notebook's cell has one such as "<ipython-input-3>" or "command-123", and a script needs no
 * ending either. */
static bool is_python_frame(const char *file, const char *function)
{
    if (text_ends(file, ".py") || text_ends(file, ".ipynb") || file[0] == '<')
        return true;
    const char *slash = strrchr(file, '/');
    struct slice name = slice_of(slash ? slash + 1 : file);
    if (name.length == 0 || strpbrk(name.data, ".?") || strpbrk(function, ":(?"))
        return false;
    return !slice_starts(name, "python") && !strstr(file, "/c++/");
}

/* Whether the function's own name, which its arguments follow, ends so. */
static bool has_form(const char *function, const char *prefix, const char *suffix)
{
    struct slice name = {.data = function, .length = strcspn(function, "(") + 1};
    return function[name.length - 1] == '(' && slice_starts(name, prefix) && slice_holds(name, suffix);
}

/* Returns false for a frame that says nothing. */
static bool find_kind(const char *file, const char *function, enum frame_kind *kind)
{
    if (is_python_frame(file, function))
        *kind = FRAME_PYTHON;
    else if (has_form(function, OPERATOR_PREFIX, OPERATOR_SUFFIX))
        *kind = FRAME_OPERATOR;
    else if (has_form(function, AUTOGRAD_PREFIX, "Engine::evaluate_function("))
        *kind = FRAME_ENGINE;
    else if (has_form(function, AUTOGRAD_PREFIX, NODE_SUFFIX) && !strchr(function, '['))
        *kind = FRAME_NODE;
    else if (has_form(function, "at::cuda::", "Workspace") || has_form(function, "at::cuda::", "BlasHandle("))
        *kind = FRAME_WORKSPACE;
    else
        return false;
    return true;
}

uint32_t call_stacks_add_frame(struct call_stacks *stacks, const struct names *texts, struct call_frame frame)
{
    struct slice key = {.data = (const char *)&frame, .length = sizeof frame};
    uint32_t place = names_find(&stacks->frames, key);
    if (place != NAME_NONE)
        return place + 1;
    /* Old versions repeat every frame, and a C++ name can be kilobytes long. */
    struct slice texts_key = {.data = (const char *)&frame.file,
                              .length = sizeof frame.file + sizeof frame.function};
    if (names_find(&stacks->ignored_frames, texts_key) != NAME_NONE)
        return IGNORED_FRAME;
    enum frame_kind kind;
    if (!find_kind(names_text(texts, frame.file), names_text(texts, frame.function), &kind)) {
        names_add(&stacks->ignored_frames, texts_key);
        return IGNORED_FRAME;
    }
    *ARRAY_PUSH(stacks->kinds) = kind;
    return names_add(&stacks->frames, key) + 1;
}

void call_stacks_start(struct call_stacks *stacks, uint32_t inner_part)
{
    stacks->scratch.count = 0;
    *ARRAY_PUSH(stacks->scratch) = inner_part;
}

static uint32_t number_at(struct slice part, size_t place)
{
    uint32_t number;
    memcpy(&number, part.data + place * sizeof number, sizeof number);
    return number;
}

static size_t count_parts(const struct call_stacks *stacks, uint32_t stack)
{
    size_t count = 0;
    for (; stack != NO_STACK; stack = number_at(names_slice(&stacks->parts, stack - 1), 0))
        count++;
    return count;
}

uint32_t call_stacks_finish(struct call_stacks *stacks)
{
    uint32_t inner_part = stacks->scratch.items[0];
    if (count_parts(stacks, inner_part) == MOST_STACK_PARTS)
        return inner_part;
    struct slice key = {.data = (const char *)stacks->scratch.items,
                        .length = stacks->scratch.count * sizeof(uint32_t)};
    return names_add(&stacks->parts, key) + 1;
}

struct call_frame call_stacks_frame(const struct call_stacks *stacks, uint32_t frame)
{
    struct call_frame result;
    memcpy(&result, names_text(&stacks->frames, frame - 1), sizeof result);
    return result;
}

void call_stacks_list(const struct call_stacks *stacks, uint32_t stack, frame_number_list *frames)
{
    frames->count = 0;
    while (stack != NO_STACK) {
        struct slice part = names_slice(&stacks->parts, stack - 1);
        for (size_t place = part.length / sizeof(uint32_t) - 1; place > 0; place--)
            *ARRAY_PUSH(*frames) = number_at(part, place);
        stack = number_at(part, 0);
    }
}

/* The generated name ends in that of the overload, as add_Tensor, add__Tensor and empty_memory_format do. */
static struct slice without_overload(struct slice name)
{
    if (slice_is(name, "empty_memory_format"))
        return slice_of("empty");
    for (size_t i = 1; i + 1 < name.length; i++)
        if (name.data[i] == '_' && isupper((unsigned char)name.data[i + 1]))
            return (struct slice){.data = name.data, .length = i};
    return name;
}

void call_stacks_write_native_name(struct buffer *out, const char *function)
{
    /* Each form ends in "SCOPE::method(", and the scope is what tells. */
    struct slice name = {.data = function, .length = strcspn(function, "(")};
    name = slice_between(function, slice_find_last(name, ':') - 1);
    const char *colon = slice_find_last(name, ':');
    name = slice_between(colon ? colon + 1 : function, name.data + name.length);

    out->length = 0;
    if (slice_starts(slice_of(function), OPERATOR_PREFIX)) {
        buffer_add(out, "aten::");
        name = without_overload(name);
    }
    buffer_add_slice(out, name);
}

void call_stacks_free(struct call_stacks *stacks)
{
    names_free(&stacks->frames);
    names_free(&stacks->ignored_frames);
    names_free(&stacks->parts);
    free(stacks->kinds.items);
    free(stacks->scratch.items);
}
