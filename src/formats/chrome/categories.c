#include "formats/chrome/categories.h"

#include "base/alloc.h"
#include "base/decimal.h"
#include "base/unknown.h"
#include "model/pytorch.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

struct category {
    const char *name; /* in lower case, and starting with a letter */
    size_t length;
    enum record_kind kind;
};

#define CATEGORY(text, meaning)                                                                              \
    {                                                                                                        \
        .name = (text), .length = sizeof(text) - 1, .kind = (meaning)                                        \
    }

/* The most frequent come first. Old versions of Kineto wrote Operator, Memcpy, Memset and Runtime. */
static const struct category categories[] = {
    CATEGORY("cpu_op", RECORD_OPERATOR),
    CATEGORY("python_function", RECORD_FRAME),
    CATEGORY("cuda_runtime", RECORD_LAUNCH),
    CATEGORY("kernel", RECORD_GPU),
    CATEGORY("user_annotation", RECORD_ANNOTATION),
    CATEGORY("operator", RECORD_OPERATOR),
    CATEGORY("gpu_memcpy", RECORD_GPU),
    CATEGORY("gpu_memset", RECORD_GPU),
    CATEGORY("memcpy", RECORD_GPU),
    CATEGORY("memset", RECORD_GPU),
    CATEGORY("cuda_driver", RECORD_LAUNCH),
    CATEGORY("xpu_runtime", RECORD_LAUNCH),
    CATEGORY("xpu_driver", RECORD_LAUNCH),
    CATEGORY("privateuse1_runtime", RECORD_LAUNCH),
    CATEGORY("privateuse1_driver", RECORD_LAUNCH),
    CATEGORY("mtia_runtime", RECORD_LAUNCH),
    CATEGORY("hpu_op", RECORD_LAUNCH),
    CATEGORY("runtime", RECORD_LAUNCH),
    CATEGORY("mtia_ccp_events", RECORD_GPU),
    CATEGORY("gpu_user_annotation", RECORD_IGNORED), /* repeats an annotation over its kernels */
    CATEGORY("trace", RECORD_IGNORED),               /* the whole recording */
    CATEGORY("cuda_sync", RECORD_IGNORED),           /* waiting */
    CATEGORY("overhead", RECORD_IGNORED),            /* the profiler's own */
};

/* strncasecmp alone would give the answer, but it is slow. The tests before it spare most spans the call. */
static bool is_category(struct slice text, const struct category *category)
{
    const char lower_case_bit = 'a' - 'A';
    if (text.length != category->length || (text.data[0] | lower_case_bit) != category->name[0])
        return false;
    if (memcmp(text.data, category->name, text.length) == 0)
        return true;
    return strncasecmp(text.data, category->name, text.length) == 0;
}

enum record_kind categories_kind(struct slice category)
{
    for (size_t i = 0; i < COUNT_OF(categories); i++)
        if (is_category(category, &categories[i]))
            return categories[i].kind;
    return RECORD_OTHER;
}

bool categories_is_pytorchs_own(struct slice category)
{
    return slice_is(category, "cpu_op") || slice_is(category, "python_function") ||
           slice_is(category, "cuda_runtime");
}

/* "ProfilerStep#12" */
static bool names_step(struct slice name)
{
    static const char prefix[] = "ProfilerStep#";
    if (!slice_starts(name, prefix) || name.length == strlen(prefix))
        return false;
    for (size_t i = strlen(prefix); i < name.length; i++)
        if (!decimal_is_digit(name.data[i]))
            return false;
    return true;
}

uint8_t categories_flags(enum record_kind kind, struct slice name)
{
    /* Old traces have their annotations among the operators, or without any category. */
    if (kind != RECORD_ANNOTATION && kind != RECORD_OPERATOR && kind != RECORD_OTHER)
        return 0;
    if (names_step(name))
        return RECORD_STEP;
    if (kind == RECORD_ANNOTATION || pytorch_is_loop_phase(name))
        return RECORD_PHASE;
    if (slice_starts(name, CATEGORIES_BACKWARD_NAME))
        return RECORD_BACKWARD;
    return 0;
}

void categories_forget(struct record *span, struct slice name)
{
    span->kind = RECORD_OTHER;
    span->flags = (span->flags & RECORD_JOINED) | categories_flags(RECORD_OTHER, name);
    span->span.correlation = UNKNOWN;
}

const char *categories_name(const struct record *span)
{
    if (span->flags & (RECORD_STEP | RECORD_PHASE))
        return "user_annotation";
    switch (span->kind) {
    case RECORD_OPERATOR:
        return "cpu_op";
    case RECORD_FRAME:
        return "python_function";
    case RECORD_LAUNCH:
        return "cuda_runtime";
    case RECORD_GPU:
        return "kernel";
    case RECORD_IGNORED:
        return "Trace";
    default:
        return NULL;
    }
}
