/* blas_workspaces.h - finds the allocations of cuBLAS's workspaces, which stay for the rest of a run.
 *
 * A matrix product allocates its result first. Whatever else it allocates on that GPU, and not through
 * another operator, is a workspace. This tells them from activations even where no later step shows that they
 * last. One sweep over the first step, or over a trace that has only one. */
#ifndef TRACEPEAK_MODEL_BLAS_WORKSPACES_H
#define TRACEPEAK_MODEL_BLAS_WORKSPACES_H

#include "model/trace.h"

/* Returns those memory events in order, and the caller frees the items. The trace must have been read with
 * WANT_BLOCKS and WANT_OPERATORS for any to be found. */
record_list blas_workspaces_find(struct trace *trace);

#endif
