/* pytorch.h - what the names that PyTorch gives its operators and Python frames mean.
 * Each function looks at one name and keeps nothing. */
#ifndef TRACEPEAK_MODEL_PYTORCH_H
#define TRACEPEAK_MODEL_PYTORCH_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

/* PyTorch annotates neither pass, so these stand for the phase wherever no annotation gives one. */
#define PHASE_BACKWARD "(backward)"
#define PHASE_FORWARD "(forward and other)"

/* In a snapshot, a backward node of unknown kind gets this name. */
#define UNNAMED_NODE PHASE_BACKWARD

/* This name stands for the operator of memory or work that has none. */
#define OUTSIDE_OPERATORS "(outside any operator)"

/* Whether this phase is an optimizer's step, as "Optimizer.step#AdamW.step" is. */
bool pytorch_is_optimizer_step(const char *phase_name);

/* Whether it is one such as "Optimizer.zero_grad#Adam.zero_grad". */
bool pytorch_is_zero_grad(const char *phase_name);

/* Whether it is any work of an optimizer. */
bool pytorch_is_optimizer_phase(struct slice name);

/* Whether it is that, or the work of a data loader. */
bool pytorch_is_loop_phase(struct slice name);

/* Whether this annotation is around work that the autograd engine does after its last node. */
bool pytorch_finishes_backward(const char *annotation_name);

/* Whether FSDP puts whole weights together from their shards under this annotation. */
bool pytorch_gathers_weights(const char *annotation_name);

/* Whether DDP runs the model under this annotation. */
bool pytorch_is_ddp_forward(const char *annotation_name);

/* Whether this annotation, or this Python frame's function, is named "forward". */
bool pytorch_is_named_forward(const char *name);

/* Whether PyTorch puts this annotation around code that the user may have annotated too, as it does
 * "DistributedDataParallel.forward". It is then a phase only outside any other. */
bool pytorch_is_wrapper_phase(const char *annotation_name);

/* Whether Lightning wrote this annotation, and whether it is one around a whole loop or closure, as
 * "[pl][profile]run_training_epoch" is. */
bool pytorch_is_lightning_phase(const char *annotation_name);
bool pytorch_is_lightning_loop(const char *annotation_name);

/* The phase's name without what changes with every edit, as a part of that text:
 * "## Call CompiledFxGraph f62a3ybw ##" gives "## Call CompiledFxGraph". */
struct slice pytorch_phase_name(const char *annotation_name);

/* Whether this operator only fetches memory for the one that called it, as aten::empty does. */
bool pytorch_is_allocation_helper(const char *operator_name);

/* Whether that operator, inside the other, is a copy that autocast makes of an argument. */
bool pytorch_is_autocast(const char *operator_name, const char *outer_name);

/* Whether this is a sum, a convolution or another of cuDNN's operators, or a node of unknown kind. */
bool pytorch_may_take_workspace(const char *operator_name);

/* Whether the operator allocates its one result, and then on a GPU calls cuBLAS. */
bool pytorch_is_matrix_product(const char *operator_name);

/* Whether running a model calls this operator and building one does not, as with aten::linear. */
bool pytorch_applies_weights(const char *operator_name);

/* Whether this is the autograd engine at work on a product of two matrices, and on a transposed matrix. */
bool pytorch_is_product_node(const char *operator_name);
bool pytorch_is_transpose_node(const char *operator_name);

/* Whether this is a node whose operator saves none of its inputs, as with upsampling. */
bool pytorch_node_saves_no_input(const char *operator_name);

/* Whether this is the operator that a language model starts with. */
bool pytorch_looks_up_tokens(const char *operator_name);

/* Whether this call into the GPU's runtime never starts any work, as cudaGetDevice does not. */
bool pytorch_launches_nothing(const char *call_name);

/* Whether this call always starts a kernel, as cudaLaunchKernel does. */
bool pytorch_launches_kernel(const char *call_name);

/* Whether this frame is the call of a module, as "nn.Module: Linear_3" is, or Lightning's annotation
 * "[pl][module]torch.nn.modules.linear.Linear: net.0". */
bool pytorch_is_module(const char *frame_name);

/* Whether this frame has one of the stated purposes. */
bool pytorch_is_statement(const char *frame_name);

/* Whether this is the frame that `record` puts around a zero_grad, and whether that one only sets the
 * gradients to 0. */
bool pytorch_states_zeroing(const char *frame_name);
bool pytorch_states_kept_gradients(const char *frame_name);

/* `record` states what each call of a module takes and returns, with frames such as "[input] 0x7f3c00". */
enum tensor_kind {
    TENSOR_INPUT,
    TENSOR_OUTPUT,
    TENSOR_OUTPUT_SAVED,
    TENSOR_OUTPUT_SAVED_LATER,
    TENSOR_CACHED,
    TENSOR_DROPPED
};

/* Returns false for any other frame. */
bool pytorch_read_stated_tensor(const char *frame_name, enum tensor_kind *kind, uint64_t *address);

/* Whether this frame is Hugging Face's code for its cache of keys and values. */
bool pytorch_is_cache_frame(const char *frame_name);

/* "model.head" for "nn.Module: Linear: model.head", as `record` writes it, for a statement and for
 * Lightning's annotation. It is a part of that text, and empty for any other module. */
struct slice pytorch_module_path(const char *frame_name);

/* "Linear" for "nn.Module: Linear_3", as a part of that text. The frame must be a module's or a statement. */
struct slice pytorch_module_class(const char *frame_name);

/* Whether this Python frame is a part of PyTorch or of the interpreter. A module's call is not. */
bool pytorch_is_internal_frame(const char *frame_name);

/* Whether this frame lies in code that torch.compile or FX generated, whose name says nothing. */
bool pytorch_is_generated_frame(const char *frame_name);

/* Whether this frame is how the interpreter comes to run a program, a process or a thread, as "runpy.py(88):
 * _run_code" is. */
bool pytorch_is_start_up_frame(const char *frame_name);

/* Whether the shell pattern matches the frame or its file, with or without the folders up to site-packages.
 */
bool pytorch_frame_matches(const char *pattern, const char *frame_name);

/* The frame from its file's name on, as a part of that text: "a/b/loss.py(32): forward" gives
 * "loss.py(32): forward". Any other name is given whole. */
const char *pytorch_without_folders(const char *frame_name);

/* "a/loss.py", 32 and "forward" for "a/loss.py(32): forward", as parts of that text. */
struct frame_parts {
    struct slice file;
    int64_t line;
    struct slice function;
};

/* Returns false for a name without a line. */
bool pytorch_split_frame(const char *frame_name, struct frame_parts *parts);

/* Whether this frame is a function `forward`, other than a wrapper that is known to have that name. */
bool pytorch_is_forward(const char *frame_name);

/* What the blocks that some code leaves behind are for. */
enum purpose {
    PURPOSE_UNKNOWN,
    PURPOSE_STATE,     /* of an optimizer that is being built or loaded */
    PURPOSE_BUCKETS,   /* in which DDP reduces the gradients */
    PURPOSE_WORKSPACE, /* of a library */

    /* `record` states these of one block, with a frame such as "[gradient] Linear: model.head". */
    PURPOSE_STATED_WEIGHTS,
    PURPOSE_STATED_GRADIENTS,
    PURPOSE_STATED_STATE,
};

/* "<workspace> 0x7f3c00", the frame that marks the allocation of a workspace at that address; see
 * blas_workspaces.h. The caller frees it. */
char *pytorch_name_workspace_frame(uint64_t address);

/* Returns false for any other frame. */
bool pytorch_read_workspace_frame(const char *frame_name, uint64_t *address);

/* What all that is allocated under this Python frame is for, if it lasts. */
enum purpose pytorch_purpose_of_frame(const char *frame_name);

/* Whether this frame calls the `forward` of a torch.autograd.Function. */
bool pytorch_applies_autograd_function(const char *frame_name);

/* Appends "loss.py(32): Loss.forward" for a frame that pytorch_is_forward accepts, and the class "Loss". */
void pytorch_write_method(struct buffer *out, const char *frame_name, struct slice module_class);

/* The class in what pytorch_write_method made of that frame; empty if `method` is the frame itself. */
struct slice pytorch_class_of_method(struct slice method, const char *frame_name);

/* Appends `name` without the numbers that differ between two runs of much the same code:
 * "ProfilerStep#7;train.py(41): step" becomes "ProfilerStep;train.py: step". */
void pytorch_strip_numbers(struct buffer *out, const char *name);

#endif
