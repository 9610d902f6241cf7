#include "model/pytorch.h"

#include "base/alloc.h"
#include "base/decimal.h"
#include "base/text_match.h"

#include <inttypes.h>
#include <string.h>

#define MODULE_NAME "nn.Module"
#define MODULE_PREFIX MODULE_NAME ": "
#define LIGHTNING_MODULE_PREFIX "[pl][module]"
#define COMPILED_GRAPH "## Call CompiledFxGraph"
#define PACKAGES_SUFFIX "-packages"
#define FORWARD "forward"
#define STEP_NAME "ProfilerStep"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* Annotations */

bool pytorch_is_optimizer_step(const char *phase_name)
{
    return starts_with(phase_name, "Optimizer.step");
}

bool pytorch_is_zero_grad(const char *phase_name)
{
    return starts_with(phase_name, "Optimizer.zero_grad");
}

bool pytorch_is_optimizer_phase(struct slice name)
{
    return slice_starts(name, "Optimizer.");
}

bool pytorch_is_loop_phase(struct slice name)
{
    return pytorch_is_optimizer_phase(name) || slice_starts(name, "enumerate(DataLoader)");
}

bool pytorch_finishes_backward(const char *annotation_name)
{
    return strcmp(annotation_name, "FSDP::root_post_backward_callback") == 0;
}

bool pytorch_gathers_weights(const char *annotation_name)
{
    return starts_with(annotation_name, "FSDP::all_gather") ||
           strcmp(annotation_name, "FullyShardedDataParallel._pre_forward") == 0;
}

bool pytorch_is_ddp_forward(const char *annotation_name)
{
    return strcmp(annotation_name, "DistributedDataParallel.forward") == 0;
}

bool pytorch_is_named_forward(const char *name)
{
    return strcmp(name, "forward") == 0 || text_ends(name, "): forward");
}

bool pytorch_is_wrapper_phase(const char *annotation_name)
{
    return starts_with(annotation_name, COMPILED_GRAPH) || pytorch_is_ddp_forward(annotation_name);
}

bool pytorch_is_lightning_phase(const char *annotation_name)
{
    return starts_with(annotation_name, "[pl][profile]");
}

bool pytorch_is_lightning_loop(const char *annotation_name)
{
    if (!pytorch_is_lightning_phase(annotation_name))
        return false;
    return starts_with(annotation_name, "[pl][profile]run_") ||
           text_ends(annotation_name, ".optimizer_step") || text_ends(annotation_name, "]optimizer_step");
}

struct slice pytorch_phase_name(const char *annotation_name)
{
    if (starts_with(annotation_name, COMPILED_GRAPH))
        return slice_between(annotation_name, annotation_name + strlen(COMPILED_GRAPH));
    return slice_of(annotation_name);
}

/* Operators and calls into the GPU's runtime */

bool pytorch_is_allocation_helper(const char *operator_name)
{
    /* This is asked for nearly every allocation. The names are spelt out, and not in a table, so that the
     * compiler knows their lengths. */
    struct slice name = slice_of(operator_name);
    if (slice_is(name, "aten::empty") || slice_is(name, "aten::empty_strided") ||
        slice_is(name, "aten::empty_like"))
        return true;
    if (slice_is(name, "aten::new_empty") || slice_is(name, "aten::new_empty_strided"))
        return true;
    return slice_is(name, "aten::resize_") || slice_is(name, "aten::resize_as_");
}

bool pytorch_is_autocast(const char *operator_name, const char *outer_name)
{
    return strcmp(operator_name, "aten::_to_copy") == 0 && strcmp(outer_name, "aten::to") != 0 &&
           strcmp(outer_name, operator_name) != 0;
}

bool pytorch_may_take_workspace(const char *operator_name)
{
    return starts_with(operator_name, "aten::sum") || strstr(operator_name, "convolution") ||
           strstr(operator_name, "cudnn") || strcmp(operator_name, UNNAMED_NODE) == 0;
}

bool pytorch_is_matrix_product(const char *operator_name)
{
    struct slice name = slice_of(operator_name);
    return slice_is(name, "aten::mm") || slice_is(name, "aten::addmm") || slice_is(name, "aten::bmm") ||
           slice_is(name, "aten::baddbmm");
}

bool pytorch_applies_weights(const char *operator_name)
{
    static const char *const prefixes[] = {
        "aten::linear", "aten::matmul", "aten::addmm", "aten::mm", "aten::bmm", "aten::convolution",
        "aten::lstm",   "aten::gru",    "quantized::", "mkl::",    "mkldnn::",  "onednn::"};
    /* Packing weights is a part of building a model. */
    if (strstr(operator_name, "pack") || strstr(operator_name, "reorder"))
        return false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(operator_name, prefixes[i]))
            return true;
    return false;
}

bool pytorch_is_product_node(const char *operator_name)
{
    return text_ends(operator_name, ": MmBackward0") || text_ends(operator_name, ": AddmmBackward0");
}

bool pytorch_is_transpose_node(const char *operator_name)
{
    return text_ends(operator_name, ": TBackward0");
}

bool pytorch_node_saves_no_input(const char *operator_name)
{
    static const char *const prefixes[] = {
        "Upsample",      "Mean",           "SumBackward",   "SliceBackward",  "SelectBackward",
        "IndexBackward", "PixelShuffle",   "ConstantPadNd", "RepeatBackward", "FlipBackward",
        "RollBackward",  "ToCopyBackward", "ViewBackward",  "UnsafeView",     "Transpose",
        "Permute",       "AddBackward",    "SplitBackward", "UnbindBackward"};
    const char *node = strstr(operator_name, "evaluate_function: ");
    for (size_t i = 0; node && i < COUNT_OF(prefixes); i++)
        if (starts_with(node + strlen("evaluate_function: "), prefixes[i]))
            return true;
    return false;
}

bool pytorch_looks_up_tokens(const char *operator_name)
{
    return strcmp(operator_name, "aten::embedding") == 0;
}

bool pytorch_launches_nothing(const char *call_name)
{
    static const char *const parts[] = {
        "Query",       /* cudaStreamQuery       */
        "Get",         /* cudaGetDevice         */
        "Event",       /* cudaEventRecord       */
        "Capturing",   /* cudaStreamIsCapturing */
        "Synchronize", /* cudaDeviceSynchronize */
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(call_name, parts[i]))
            return true;
    }
    return false;
}

bool pytorch_launches_kernel(const char *call_name)
{
    /* cuLaunchKernelEx, hipExtModuleLaunchKernel and cudaGraphLaunch do, and cudaLaunchHostFunc does not. */
    return strstr(call_name, "Launch") && !strstr(call_name, "HostFunc");
}

/* Modules and Python frames */

bool pytorch_is_module(const char *frame_name)
{
    return starts_with(frame_name, MODULE_PREFIX) || starts_with(frame_name, LIGHTNING_MODULE_PREFIX);
}

/* The starts of statements are stored in recordings, and must not change. */
static enum purpose stated_purpose(const char *frame_name)
{
    if (starts_with(frame_name, "[parameter] ") || starts_with(frame_name, "[buffer] "))
        return PURPOSE_STATED_WEIGHTS;
    if (starts_with(frame_name, "[gradient] "))
        return PURPOSE_STATED_GRADIENTS;
    return starts_with(frame_name, "[optimizer state] ") ? PURPOSE_STATED_STATE : PURPOSE_UNKNOWN;
}

bool pytorch_is_statement(const char *frame_name)
{
    return stated_purpose(frame_name) != PURPOSE_UNKNOWN;
}

bool pytorch_states_zeroing(const char *frame_name)
{
    return starts_with(frame_name, "[zero_grad] ");
}

bool pytorch_states_kept_gradients(const char *frame_name)
{
    return strcmp(frame_name, "[zero_grad] keeps") == 0;
}

bool pytorch_read_stated_tensor(const char *frame_name, enum tensor_kind *kind, uint64_t *address)
{
    static const char *const prefixes[] = {[TENSOR_INPUT] = "[input] ",
                                           [TENSOR_OUTPUT] = "[output] ",
                                           [TENSOR_OUTPUT_SAVED] = "[output saved] ",
                                           [TENSOR_OUTPUT_SAVED_LATER] = "[output saved later] ",
                                           [TENSOR_CACHED] = "[cache] ",
                                           [TENSOR_DROPPED] = "[dropped] "};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (starts_with(frame_name, prefixes[i])) {
            *kind = (enum tensor_kind)i;
            return decimal_address(slice_of(frame_name + strlen(prefixes[i])), address);
        }
    }
    return false;
}

/* What follows the prefix of a module's frame or of a statement. */
static const char *skip_module_prefix(const char *frame_name)
{
    if (starts_with(frame_name, LIGHTNING_MODULE_PREFIX))
        return frame_name + strlen(LIGHTNING_MODULE_PREFIX);
    if (pytorch_is_statement(frame_name))
        return strchr(frame_name, ']') + strlen("] ");
    return frame_name + strlen(MODULE_PREFIX);
}

struct slice pytorch_module_path(const char *frame_name)
{
    const char *separator = strstr(skip_module_prefix(frame_name), ": ");
    return slice_of(separator ? separator + strlen(": ") : "");
}

struct slice pytorch_module_class(const char *frame_name)
{
    const char *instance = skip_module_prefix(frame_name);
    if (starts_with(frame_name, LIGHTNING_MODULE_PREFIX) || strstr(instance, ": ")) {
        /* "torch.nn.modules.linear.Linear: net.0" gives "Linear". */
        struct slice path = {.data = instance, .length = strcspn(instance, ":")};
        const char *dot = slice_find_last(path, '.');
        return dot ? slice_between(dot + 1, path.data + path.length) : path;
    }
    /* The profiler numbers the instances of each class: Linear_0, Linear_1. */
    const char *underscore = strrchr(instance, '_');
    if (!underscore)
        return slice_of(instance);
    const char *number = underscore + 1;
    size_t digits = count_digits(number);
    if (digits == 0 || number[digits] != '\0')
        return slice_of(instance);
    return slice_between(instance, underscore);
}

/* "/usr/lib/python3/dist-packages/torch/optim/adam.py(9): step" gives the part from "torch" on. */
static const char *path_within_packages(const char *frame_name)
{
    const char *suffix = strstr(frame_name, PACKAGES_SUFFIX);
    if (!suffix)
        return frame_name;
    const char *separator = suffix + strlen(PACKAGES_SUFFIX);
    if (*separator == '\0')
        return frame_name;
    return separator + 1;
}

bool pytorch_is_cache_frame(const char *frame_name)
{
    return strstr(frame_name, "transformers/cache_utils.py(") != NULL;
}

/* The length of "(41)" if `at` is that part of "train.py(41): step", or else 0. */
static size_t line_number_length(const char *at)
{
    if (*at != '(')
        return 0;
    size_t digits = count_digits(at + 1);
    if (digits == 0 || !starts_with(at + 1 + digits, "): "))
        return 0;
    return digits + strlen("()");
}

/* Where "(41)" starts in "train.py(41): step"; NULL for a name without a line. */
static const char *find_line_number(const char *frame_name)
{
    for (const char *at = strchr(frame_name, '('); at; at = strchr(at + 1, '('))
        if (line_number_length(at) > 0)
            return at;
    return NULL;
}

bool pytorch_split_frame(const char *frame_name, struct frame_parts *parts)
{
    const char *at = find_line_number(frame_name);
    if (!at || !decimal_integer((struct slice){.data = at + 1, .length = count_digits(at + 1)}, &parts->line))
        return false;
    parts->file = slice_between(frame_name, at);
    parts->function = slice_of(at + line_number_length(at) + strlen(": "));
    return true;
}

bool pytorch_is_forward(const char *frame_name)
{
    /* For mixed precision, Accelerate puts a function of that name around the model's method. */
    return text_ends(frame_name, "): " FORWARD) &&
           !starts_with(path_within_packages(frame_name), "accelerate/utils/operations.py(");
}

/* Small exports store it, so it must not change. */
#define WORKSPACE_PREFIX "<workspace> "

char *pytorch_name_workspace_frame(uint64_t address)
{
    return alloc_printf(WORKSPACE_PREFIX "0x%" PRIx64, address);
}

bool pytorch_read_workspace_frame(const char *frame_name, uint64_t *address)
{
    return starts_with(frame_name, WORKSPACE_PREFIX) &&
           decimal_address(slice_of(frame_name + strlen(WORKSPACE_PREFIX)), address);
}

enum purpose pytorch_purpose_of_frame(const char *frame_name)
{
    if (pytorch_is_statement(frame_name))
        return stated_purpose(frame_name);
    const char *path = path_within_packages(frame_name);
    if (starts_with(path, "torch/optim/") && !starts_with(path, "torch/optim/swa_utils.py") &&
        (text_ends(path, "): __init__") || text_ends(path, "): load_state_dict")))
        return PURPOSE_STATE;
    if (text_ends(path, "): _ddp_init_helper") || starts_with(path, "<built-in method _rebuild_buckets "))
        return PURPOSE_BUCKETS;
    return starts_with(frame_name, WORKSPACE_PREFIX) ? PURPOSE_WORKSPACE : PURPOSE_UNKNOWN;
}

bool pytorch_applies_autograd_function(const char *frame_name)
{
    return starts_with(frame_name, "<built-in method apply of FunctionMeta");
}

void pytorch_write_method(struct buffer *out, const char *frame_name, struct slice module_class)
{
    buffer_append(out, frame_name, strlen(frame_name) - strlen(FORWARD));
    buffer_add_slice(out, module_class);
    buffer_add(out, "." FORWARD);
}

struct slice pytorch_class_of_method(struct slice method, const char *frame_name)
{
    size_t plain_length = strlen(frame_name);
    if (method.length == plain_length)
        return slice_of("");
    return slice_between(method.data + plain_length - strlen(FORWARD),
                         method.data + method.length - strlen("." FORWARD));
}

const char *pytorch_without_folders(const char *frame_name)
{
    const char *start = find_line_number(frame_name);
    if (!start)
        return frame_name;
    while (start > frame_name && start[-1] != '/' && start[-1] != '\\')
        start--;
    return start;
}

/* Inductor names its files "c" and 51 letters of a hash, in a cache folder that the user may have moved. */
bool pytorch_is_generated_frame(const char *frame_name)
{
    enum { HASHED_NAME_LENGTH = 52 };
    const char *file = pytorch_without_folders(frame_name);
    struct slice folders = slice_between(frame_name, file);
    if (slice_starts(folders, "torchinductor_") || slice_holds(folders, "/torchinductor_") ||
        slice_holds(folders, "\\torchinductor_"))
        return true;
    if (starts_with(frame_name, "<eval_with_key>") || starts_with(file, "fx_generated_"))
        return true;
    size_t length = strspn(file, "abcdefghijklmnopqrstuvwxyz234567");
    return file[0] == 'c' && length == HASHED_NAME_LENGTH && starts_with(file + length, ".py(");
}

bool pytorch_is_internal_frame(const char *frame_name)
{
    if (starts_with(frame_name, MODULE_NAME))
        return false;
    /* <built-in function linear>, <frozen importlib._bootstrap>(1165): _find_and_load */
    if (starts_with(frame_name, "<built-in") || starts_with(frame_name, "<frozen"))
        return true;
    /* The separator keeps torchvision/ apart from torch/. */
    const char *path = path_within_packages(frame_name);
    return starts_with(path, "torch/") || starts_with(path, "torch\\") || starts_with(path, "torch_npu/");
}

bool pytorch_is_start_up_frame(const char *frame_name)
{
    static const char *const patterns[] = {
        "<string>(*): <module>",
        "multiprocessing[/\\\\]*",
        "*[/\\\\]multiprocessing[/\\\\]*",
        "runpy.py(*",
        "threading.py(*",
        "*concurrent[/\\\\]futures[/\\\\]*",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (text_matches(patterns[i], frame_name) ||
            text_matches(patterns[i], pytorch_without_folders(frame_name)))
            return true;
    return false;
}

static bool frame_or_file_matches(const char *pattern, const char *frame_name)
{
    if (text_matches(pattern, frame_name))
        return true;
    const char *line = find_line_number(frame_name);
    if (!line)
        return false;
    char *file = alloc_printf("%.*s", (int)(line - frame_name), frame_name);
    bool matches = text_matches(pattern, file);
    free(file);
    return matches;
}

bool pytorch_frame_matches(const char *pattern, const char *frame_name)
{
    return frame_or_file_matches(pattern, frame_name) ||
           frame_or_file_matches(pattern, path_within_packages(frame_name));
}

/* Numbers that differ between runs */

/* The length of "#7" if `at` is that part of "ProfilerStep#7" somewhere in `name`, or else 0. */
static size_t step_number_length(const char *name, const char *at)
{
    if (*at != '#' || (size_t)(at - name) < strlen(STEP_NAME))
        return 0;
    size_t digits = count_digits(at + 1);
    if (digits == 0 || !starts_with(at - strlen(STEP_NAME), STEP_NAME))
        return 0;
    return digits + strlen("#");
}

void pytorch_strip_numbers(struct buffer *out, const char *name)
{
    const char *at = name;
    while (*at) {
        size_t number_length = line_number_length(at);
        if (number_length == 0)
            number_length = step_number_length(name, at);
        if (number_length > 0) {
            at += number_length;
        } else {
            buffer_append(out, at, 1);
            at++;
        }
    }
}
