/* forward_calls.h - finds the code that a node of the backward pass belongs to. The node runs far from it,
 * but has the sequence number of the forward operator that made it.
 * It is shown the host spans in order. Memory is bounded: only the latest numbers are remembered, and
 * the modules' calls are listed only on request. */
#ifndef TRACEPEAK_BLOCKS_FORWARD_CALLS_H
#define TRACEPEAK_BLOCKS_FORWARD_CALLS_H

#include "base/alloc.h"
#include "base/names.h"
#include "model/pytorch.h"
#include "model/time_range.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

/* Where an operator was called: the numbers of two of the trace's names, or NAME_NONE. */
struct call_site {
    uint32_t module; /* the innermost */
    uint32_t call;   /* the innermost Python frame that is the user's */
};

#define NO_CALL UINT32_MAX

/* One call of a module. */
struct module_call {
    uint32_t name;   /* among the trace's */
    uint32_t parent; /* the place of the call around it, or NO_CALL */
    struct time_range forward;
    struct time_range backward; /* from its first node's start to its last one's end; empty if none ran */
};

/* By start. */
typedef ARRAY(struct module_call) module_call_list;

/* A tensor that a recording says a call took or returned, or that the program dropped. */
struct call_tensor {
    struct time_range call; /* for a drop, its moment */
    uint64_t address;
    enum tensor_kind kind;
    uint32_t block; /* fit/recorded.h sets it */
};

/* By the end of the call. */
typedef ARRAY(struct call_tensor) call_tensor_list;

struct forward_calls;

/* It borrows the names of the spans. */
struct forward_calls *forward_calls_new(uint32_t thread_count, const struct names *names);

/* Has the calls of modules that start in `range` added to `list`, and their tensors to `tensors`. Both are
 * whole after forward_calls_free. */
void forward_calls_list(struct forward_calls *calls, struct time_range range, module_call_list *list,
                        call_tensor_list *tensors);

/* Each takes a span that opens a module, or a call of the user's. */
void forward_calls_enter_module(struct forward_calls *calls, const struct record *span);
void forward_calls_enter_call(struct forward_calls *calls, const struct record *span);

/* Takes a frame without a length, which may be a statement about a tensor. */
void forward_calls_add_statement(struct forward_calls *calls, const struct record *span, const char *name);

/* Takes a node of a backward pass. Returns whether its operator is known, and then sets `site` to where that
 * was called; of several with its number, the last to start. */
bool forward_calls_find(struct forward_calls *calls, const struct record *node, struct call_site *site);

/* Takes an operator that has a sequence number, and is no node. A node without a number is found only now, by
 * the number of its work. It then returns that node and sets `site`; otherwise it returns NULL. */
const struct record *forward_calls_add_operator(struct forward_calls *calls, const struct record *span,
                                                struct call_site *site);

void forward_calls_free(struct forward_calls *calls);

#endif
