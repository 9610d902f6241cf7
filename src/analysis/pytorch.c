#include "analysis/pytorch.h"

#include "base/alloc.h"

#include <string.h>

#define MODULE_NAME "nn.Module"
#define MODULE_PREFIX MODULE_NAME ": "
#define PACKAGES_SUFFIX "-packages"
#define STEP_NAME "ProfilerStep"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

bool pytorch_starts_backward(const char *operator_name)
{
    /* autograd::engine::evaluate_function: AddmmBackward0 */
    return starts_with(operator_name, "autograd::engine::evaluate_function");
}

bool pytorch_is_allocation_helper(const char *operator_name)
{
    /* Asked for nearly every allocation. Spelt out, and not a table, the lengths are known when it is
     * compiled. */
    struct slice name = slice_of(operator_name);
    if (slice_is(name, "aten::empty") || slice_is(name, "aten::empty_strided") ||
        slice_is(name, "aten::empty_like"))
        return true;
    if (slice_is(name, "aten::new_empty") || slice_is(name, "aten::new_empty_strided"))
        return true;
    return slice_is(name, "aten::resize_") || slice_is(name, "aten::resize_as_");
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

bool pytorch_is_module(const char *frame_name)
{
    return starts_with(frame_name, MODULE_PREFIX);
}

struct slice pytorch_module_class(const char *frame_name)
{
    /* The profiler numbers the instances of each class: Linear_0, Linear_1. */
    const char *instance = frame_name + strlen(MODULE_PREFIX);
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

bool pytorch_is_user_frame(const char *frame_name)
{
    if (pytorch_is_module(frame_name))
        return false;
    /* <built-in function linear>, <frozen importlib._bootstrap>(1165): _find_and_load */
    if (starts_with(frame_name, "<built-in") || starts_with(frame_name, "<frozen"))
        return false;
    /* The separator keeps torchvision/ apart from torch/. */
    const char *path = path_within_packages(frame_name);
    return !starts_with(path, "torch/") && !starts_with(path, "torch\\");
}

bool pytorch_is_internal_frame(const char *frame_name)
{
    return !starts_with(frame_name, MODULE_NAME) && !pytorch_is_user_frame(frame_name);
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
