#include "views/memory/stack.h"

#include "base/text_match.h"
#include "base/units.h"

#include <stdlib.h>

/* Only recursion makes a stack deeper than twice this. */
enum { FRAMES_AT_EACH_END = 24 };

struct folding {
    const struct explanation *explanation;
    size_t first; /* after the interpreter's start-up */
    size_t end;
    bool *is_shown; /* by depth */
    size_t shown_count;
};

static const char *frame_at(const struct explanation *explanation, size_t depth)
{
    return names_text(&explanation->texts, explanation->stack.items[depth]);
}

/* A forked worker's stack opens with its parent's script, so such a frame does not end the start-up. */
static size_t count_start_up_frames(const struct explanation *explanation)
{
    size_t count = 0;
    for (size_t depth = 0; depth + 1 < explanation->stack.count; depth++) {
        const char *frame = frame_at(explanation, depth);
        if (pytorch_is_start_up_frame(frame))
            count = depth + 1;
        else if (!text_ends(frame, ": <module>"))
            break;
    }
    return count;
}

/* Returns whether the frame is a Python call, and sets the first folder of its file, which may be empty. */
static bool find_package(const char *frame, struct slice *package)
{
    struct frame_parts parts;
    if (!pytorch_split_frame(frame, &parts))
        return false;
    const char *slash = memchr(parts.file.data, '/', parts.file.length);
    *package = slice_between(parts.file.data, slash ? slash : parts.file.data);
    return true;
}

static void show(struct folding *folding, size_t depth)
{
    if (depth >= folding->end || folding->is_shown[depth] || folding->shown_count == STACK_LINES)
        return;
    folding->is_shown[depth] = true;
    folding->shown_count++;
}

/* No file says which code is the user's. It is taken to lie beside the outermost call. */
static void choose_frames(struct folding *folding)
{
    struct slice own = {0};
    size_t outermost_call = folding->end;
    size_t innermost_call = folding->end;
    size_t innermost_module = folding->end;
    size_t outermost_operator = folding->end;
    for (size_t depth = folding->first; depth < folding->end; depth++) {
        const char *frame = frame_at(folding->explanation, depth);
        struct slice package;
        if (find_package(frame, &package)) {
            if (outermost_call == folding->end) {
                outermost_call = depth;
                own = package;
            }
            innermost_call = depth;
        } else if (pytorch_is_module(frame)) {
            innermost_module = depth;
        } else if (outermost_operator == folding->end && strstr(frame, "::")) {
            outermost_operator = depth;
        }
    }
    show(folding, innermost_call);
    show(folding, outermost_operator);
    show(folding, folding->end - 1);
    for (size_t depth = folding->end; depth > folding->first; depth--) {
        struct slice package;
        if (find_package(frame_at(folding->explanation, depth - 1), &package) &&
            (package.length == 0 || slice_equals(package, own)))
            show(folding, depth - 1);
    }
    show(folding, innermost_module);
    show(folding, outermost_call);
    for (size_t depth = folding->first; depth < folding->end; depth++)
        show(folding, depth);
}

/* Appends "12 hidden frames in transformers" for those from one depth up to another. */
static void write_gap(struct buffer *out, const struct explanation *explanation, size_t from, size_t to)
{
    struct slice common = {0};
    bool is_mixed = false;
    for (size_t depth = from; depth < to; depth++) {
        struct slice package;
        if (!find_package(frame_at(explanation, depth), &package))
            continue;
        if (common.data && !slice_equals(common, package))
            is_mixed = true;
        common = package;
    }
    buffer_add(out, units_amount((int64_t)(to - from), "hidden frame").text);
    if (common.length > 0 && !is_mixed)
        buffer_printf(out, " in %.*s", (int)common.length, common.data);
}

/* A recording states a block's role with a frame, which is no call. */
static void write_statement(struct buffer *out, const char *frame)
{
    static const char *const kinds[] = {[PURPOSE_STATED_WEIGHTS] = "weights",
                                        [PURPOSE_STATED_GRADIENTS] = "a gradient",
                                        [PURPOSE_STATED_STATE] = "optimizer state"};
    struct slice module = pytorch_module_path(frame);
    if (module.length == 0)
        module = pytorch_module_class(frame);
    buffer_printf(out, "(this memory holds %s of %.*s)", kinds[pytorch_purpose_of_frame(frame)],
                  (int)module.length, module.data);
}

/* Appends "module head (Linear)" for "nn.Module: Linear: head", and any other call as it is. */
static void write_frame(struct buffer *out, const char *frame)
{
    if (pytorch_is_statement(frame)) {
        write_statement(out, frame);
        return;
    }
    struct slice path = pytorch_is_module(frame) ? pytorch_module_path(frame) : (struct slice){0};
    if (path.length == 0) {
        buffer_add(out, frame);
        return;
    }
    buffer_printf(out, "module %.*s", (int)path.length, path.data);
    struct slice module_class = pytorch_module_class(frame);
    if (!slice_equals(module_class, path))
        buffer_printf(out, " (%.*s)", (int)module_class.length, module_class.data);
}

void stack_view_add(const struct view *view, const struct explanation *explanation)
{
    struct folding folding = {
        .explanation = explanation,
        .first = count_start_up_frames(explanation),
        .end = explanation->stack.count,
        .is_shown = alloc_zeroed(explanation->stack.count, sizeof *folding.is_shown),
    };
    if (view->top == UNKNOWN) {
        choose_frames(&folding);
    } else {
        for (size_t depth = folding.first; depth < folding.end; depth++)
            folding.is_shown[depth] =
                depth < folding.first + FRAMES_AT_EACH_END || depth + FRAMES_AT_EACH_END >= folding.end;
    }

    struct buffer line = {0};
    size_t depth = folding.first;
    while (depth < folding.end && !folding.is_shown[depth])
        depth++;
    if (depth > folding.first) {
        buffer_add(&line, "(after ");
        write_gap(&line, explanation, folding.first, depth);
        buffer_add(&line, ") ");
    }
    while (depth < folding.end) {
        write_frame(&line, frame_at(explanation, depth));
        size_t next = depth + 1;
        while (next < folding.end && !folding.is_shown[next])
            next++;
        if (next > depth + 1) {
            buffer_add(&line, " (then ");
            write_gap(&line, explanation, depth + 1, next);
            buffer_add(&line, ")");
        }
        document_detail(view->document, "%s", buffer_text(&line));
        line.length = 0;
        depth = next;
    }
    buffer_free(&line);
    free(folding.is_shown);
}
