/* stack_loader.h - gives a trace those of a snapshot's stacks that its events use, with names fit to show,
 * and says where in the training loop each lies. Each stack costs its depth, once. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_STACK_LOADER_H
#define TRACEPEAK_FORMATS_SNAPSHOT_STACK_LOADER_H

#include "formats/snapshot/contents.h"
#include "model/builder.h"

#include <stdbool.h>
#include <stdint.h>

/* One of the pickle's stacks, as the trace knows it. At 16 bytes, it is passed in registers. */
struct loaded_stack {
    uint64_t root; /* the same for all that start in one function; 0 if it has no frames */
    uint32_t number;
    bool in_backward;
    bool in_optimizer; /* in its step */
    bool in_model;
    bool calls_backward; /* it lies in torch.autograd.backward or grad, which start the backward thread */
};

struct stack_loader;

/* The loader borrows the builder and the contents. */
struct stack_loader *stack_loader_new(struct builder *builder, const struct snapshot_contents *contents);

/* `stack` may be NO_STACK, which says nothing of the loop. */
struct loaded_stack stack_loader_load(struct stack_loader *loader, uint32_t stack);

/* Loads a stack of the backward thread whose frames do not show that, as when only Python frames are
 * recorded. */
struct loaded_stack stack_loader_load_in_backward(struct stack_loader *loader, uint32_t stack);

/* Whether the snapshot has any C++ frame that tells something. */
bool stack_loader_has_native_frames(const struct stack_loader *loader);

void stack_loader_free(struct stack_loader *loader);

#endif
