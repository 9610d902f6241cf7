/* call_stacks.h - a snapshot's frames and stacks, each kept once, and what they say.
 * Of the hundreds of C++ frames in a stack, only those of operators, the autograd engine and workspaces
 * are kept.
 * Empty when zeroed. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_CALL_STACKS_H
#define TRACEPEAK_FORMATS_SNAPSHOT_CALL_STACKS_H

#include "base/alloc.h"
#include "base/names.h"

#include <stdbool.h>
#include <stdint.h>

/* The numbers of a frame that says nothing, and of a stack that has no frames at all. */
enum { IGNORED_FRAME = 0, NO_STACK = 0 };

/* Python writes a thousand frames to a part. Each part is a stack that a pickle can refer to, so without a
 * limit their depths could add up to the square of its size. Further parts are dropped. */
enum { MOST_STACK_PARTS = 16 };

enum frame_kind {
    FRAME_PYTHON,
    FRAME_OPERATOR,  /* at::_ops::mm::call(...) */
    FRAME_NODE,      /* torch::autograd::generated::MulBackward0::apply(...) */
    FRAME_ENGINE,    /* torch::autograd::Engine::evaluate_function(...) */
    FRAME_WORKSPACE, /* at::cuda::getNewWorkspace() */
};

/* The texts are numbers among the pickle's. */
struct call_frame {
    int64_t line;
    uint32_t file;
    uint32_t function;
};

typedef ARRAY(uint32_t) frame_number_list;

struct call_stacks {
    struct names frames;          /* the bytes of each struct call_frame; its number is the place plus 1 */
    ARRAY(enum frame_kind) kinds; /* by place */
    struct names ignored_frames;
    /* A long stack arrives in parts. Each part is the number of the stack so far and those of its further
     * frames, and its own number is its place plus 1. */
    struct names parts;
    frame_number_list scratch;
};

/* Returns the frame's number, or IGNORED_FRAME. */
uint32_t call_stacks_add_frame(struct call_stacks *stacks, const struct names *texts,
                               struct call_frame frame);

/* Makes a stack: start from one, add frames to it from the inside out, and finish for the number of the
 * result. */
void call_stacks_start(struct call_stacks *stacks, uint32_t inner_part);
static inline void call_stacks_extend(struct call_stacks *stacks, uint32_t frame)
{
    if (frame != IGNORED_FRAME)
        *ARRAY_PUSH(stacks->scratch) = frame;
}
uint32_t call_stacks_finish(struct call_stacks *stacks);

/* Frames are numbered from 1 up to and with this. */
static inline uint32_t call_stacks_frame_count(const struct call_stacks *stacks)
{
    return names_count(&stacks->frames);
}

struct call_frame call_stacks_frame(const struct call_stacks *stacks, uint32_t frame);

static inline enum frame_kind call_stacks_kind(const struct call_stacks *stacks, uint32_t frame)
{
    return stacks->kinds.items[frame - 1];
}

/* Sets `frames` to those of the stack, outermost first. */
void call_stacks_list(const struct call_stacks *stacks, uint32_t stack, frame_number_list *frames);

/* Sets `out` to what tables call a C++ frame that is kept, such as "aten::mm" or "MulBackward0". */
void call_stacks_write_native_name(struct buffer *out, const char *function);

void call_stacks_free(struct call_stacks *stacks);

#endif
