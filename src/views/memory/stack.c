#include "views/memory/stack.h"

#include "base/text_match.h"
#include "model/pytorch.h"

/* Only recursion goes deeper than twice this, and then the two ends are shown. */
enum { FRAMES_AT_EACH_END = 24 };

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

static void list_frames(struct document *document, const struct explanation *explanation, size_t from,
                        size_t to)
{
    for (size_t depth = from; depth < to; depth++)
        document_detail(document, "%s", frame_at(explanation, depth));
}

void stack_view_add(struct document *document, const struct explanation *explanation)
{
    size_t first = count_start_up_frames(explanation);
    size_t end = explanation->stack.count;
    /* A line that stands for one frame saves nothing. */
    if (first == 1)
        first = 0;
    if (first > 0)
        document_detail(document, "(%zu frames of the interpreter's start-up)", first);
    if (end - first <= FRAMES_AT_EACH_END + 1 + FRAMES_AT_EACH_END) {
        list_frames(document, explanation, first, end);
        return;
    }
    size_t gap_start = first + FRAMES_AT_EACH_END;
    size_t gap_end = end - FRAMES_AT_EACH_END;
    list_frames(document, explanation, first, gap_start);
    document_detail(document, "(%zu more)", gap_end - gap_start);
    list_frames(document, explanation, gap_end, end);
}
