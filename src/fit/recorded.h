/* recorded.h - all that a prediction needs of one device of one run, taken from the block log. It borrows
 * nothing from the trace. One replay serves all devices, beside one sweep over the memory events if any has a
 * caching allocator. */
#ifndef TRACEPEAK_FIT_RECORDED_H
#define TRACEPEAK_FIT_RECORDED_H

#include "blocks/log.h"
#include "blocks/owners.h"
#include "fit/history.h"
#include "model/window.h"

/* A trace that is a first step alone. Empty when zeroed. */
struct lone_step {
    bool is_present;
    struct time_range range; /* from its first forward pass until it has dropped or zeroed its gradients */
    int64_t zeroing;         /* when zero_grad was last called; before all times if never */
    int64_t backward_end;
    bool keeps_gradients;            /* as in passes_keep_gradients */
    ARRAY(struct time_range) passes; /* its forward passes */
};

struct start_segment {
    struct segment segment; /* its pool is numbered as the blocks' */
    bool is_small;
};

/* There is one for each stream, with both its small and its large blocks. */
struct start_pool {
    uint64_t stream;
    bool is_private;
    /* The lowest addresses that its two expandable segments ever map, or 0. */
    uint64_t first_small_page;
    uint64_t first_large_page;
};

/* How the caching allocator stood at the start. A trace shows only whether its segments are expandable. */
struct allocator_start {
    struct rounding rounding;
    bool is_expandable;
    bool has_layout; /* the segments are known, and each older block has its address and its request */
    bool is_known;   /* it has a layout, or nothing was reserved yet */
    ARRAY(struct start_segment) segments; /* by address */
    ARRAY(struct start_pool) pools;
};

/* Empty when zeroed. */
struct recorded_device {
    struct history history;
    struct names owners; /* the blocks refer to these two */
    struct names phases;
    size_t step_count;
    struct lone_step lone_step;

    /* The classes are those that have nodes in a backward pass. The name of each call is the number of its
     * class, and no call has one of its own class inside it. */
    module_call_list calls;
    struct names classes;
    call_tensor_list tensors; /* of all calls; only those in a forward pass's blocks */

    bool is_on_cpu;
    bool is_cached;    /* PyTorch's caching allocator serves it */
    bool has_requests; /* otherwise that allocator has rounded the sizes */
    struct allocator_start allocator;
    int64_t peak_reserved; /* 0 if the trace does not say */
};

struct recorded_request {
    struct window window;
    enum grouping by;        /* BY_DEFAULT leaves the blocks without owners */
    const uint32_t *numbers; /* of the devices, which the log must follow */
    size_t count;
    size_t most_blocks; /* of each */
};

/* Fills one zeroed item of `devices` for each number; the caller frees them in either case. Returns false if
 * one has too many blocks. */
bool recorded_read(struct block_log *log, const struct recorded_request *request,
                   struct recorded_device *devices);

void recorded_free(struct recorded_device *device);

#endif
