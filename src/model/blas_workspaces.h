/* blas_workspaces.h - marks the allocations of the workspaces that cuBLAS keeps for each thread and stream.
 *
 * A matrix product allocates its result first. Whatever else it allocates on that GPU and keeps, other than
 * through another operator, is a workspace. This tells them from activations and gradients even where no
 * later step shows that they last. One sweep over the host spans and the memory events. */
#ifndef TRACEPEAK_MODEL_BLAS_WORKSPACES_H
#define TRACEPEAK_MODEL_BLAS_WORKSPACES_H

#include "model/trace.h"

/* Gives each a frame with pytorch_name_workspace_frame among the trace's loop spans. The builder calls it
 * once the trace has all its records. It finds none unless the trace was read with WANT_BLOCKS and
 * WANT_OPERATORS. */
void blas_workspaces_mark(struct trace *trace);

#endif
