/* blas_workspaces.h - finds the allocations of the workspaces that cuBLAS keeps for each thread and stream.
 *
 * A matrix product allocates its result first. Whatever else it allocates on that GPU and keeps, other than
 * through another operator, is a workspace. This tells them from activations and gradients even where no
 * later step shows that they last. One sweep over the host spans and the memory events. */
#ifndef TRACEPEAK_MODEL_BLAS_WORKSPACES_H
#define TRACEPEAK_MODEL_BLAS_WORKSPACES_H

#include "model/trace.h"

/* Returns those memory events in order, and the caller frees the items. The trace must have been read with
 * WANT_BLOCKS and WANT_OPERATORS for any to be found. */
record_list blas_workspaces_find(struct trace *trace);

#endif
