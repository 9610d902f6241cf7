/* pytorch.h - what the names that PyTorch gives its operators and Python frames mean.
 * Each function looks at one name and keeps nothing. */
#ifndef TRACEPEAK_ANALYSIS_PYTORCH_H
#define TRACEPEAK_ANALYSIS_PYTORCH_H

#include "base/buffer.h"

#include <stdbool.h>

/* PyTorch annotates neither pass, so these stand for the phase wherever no annotation gives one. */
#define PHASE_BACKWARD "(backward)"
#define PHASE_FORWARD "(forward and other)"

/* Stands for the operator of memory or work that has none. */
#define OUTSIDE_OPERATORS "(outside any operator)"

/* Whether this operator is the autograd engine at work, so that all inside it is the backward pass. */
bool pytorch_starts_backward(const char *operator_name);

/* Whether this operator only fetches memory for the one that called it, as aten::empty does. */
bool pytorch_is_allocation_helper(const char *operator_name);

/* Whether this call into the GPU's runtime never starts any work, as cudaGetDevice does not. */
bool pytorch_launches_nothing(const char *call_name);

/* Whether it always starts a kernel, as cudaLaunchKernel does. */
bool pytorch_launches_kernel(const char *call_name);

/* Whether this frame is the call of a module, as "nn.Module: Linear_3" is. */
bool pytorch_is_module(const char *frame_name);

/* "Linear" for "nn.Module: Linear_3", as a part of that text. The frame must be a module's. */
struct slice pytorch_module_class(const char *frame_name);

/* Whether this frame is code of the user's or of a library's: no module's call, and no part of PyTorch or of
 * the interpreter. */
bool pytorch_is_user_frame(const char *frame_name);

/* Whether this frame is a part of PyTorch or of the interpreter. A module's call is not. */
bool pytorch_is_internal_frame(const char *frame_name);

/* Appends `name` without the numbers that differ between two runs of much the same code:
 * "ProfilerStep#7;train.py(41): step" becomes "ProfilerStep;train.py: step". */
void pytorch_strip_numbers(struct buffer *out, const char *name);

#endif
