/* stacks.h - the stacks that memory events carry, in a trace whose spans do not show who allocated.
 * Each distinct one is kept once. Empty when zeroed. */
#ifndef TRACEPEAK_MODEL_STACKS_H
#define TRACEPEAK_MODEL_STACKS_H

#include "base/alloc.h"
#include "base/names.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts the names of the steps that such a trace is given where the profiler marked none. */
#define IMPLIED_STEP "Step#"

enum carried_kind {
    CARRIED_CALL,     /* model.py(54): forward */
    CARRIED_OPERATOR, /* aten::mm */
    CARRIED_NODE,     /* MulBackward0: the autograd engine at work */
};

struct carried_frame {
    uint32_t name; /* among the trace's names */
    enum carried_kind kind;
};

typedef ARRAY(struct carried_frame) carried_frame_list;

struct carried_stack {
    size_t first; /* its place in `frames`, where it stands outermost first */
    size_t count;
    bool in_backward;
    bool in_optimizer; /* in its step */
};

struct stacks {
    carried_frame_list frames;
    ARRAY(struct carried_stack) list; /* by number */
    struct names packages; /* the installed ones that calls lie in, as the calls' paths start with them */
};

#endif
