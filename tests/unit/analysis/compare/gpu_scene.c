#include "unit/analysis/compare/gpu_scene.h"

#include "base/order.h"
#include "base/unknown.h"
#include "unit/suite.h"

static bool has_launches(const struct scene *scene)
{
    ARRAY_EACH (span, scene->spans)
        if (span->kind == SCENE_LAUNCH)
            return true;
    return false;
}

/* UNKNOWN if its launch was not recorded. */
static int64_t launch_time(const struct scene *scene, const struct scene_span *kernel)
{
    if (kernel->correlation == 0 || !has_launches(scene))
        return kernel->start;
    return kernel->launch ? kernel->launch->start : UNKNOWN;
}

struct gpu_work gpu_scene_launched_in(const struct scene *scene, int64_t from, int64_t to)
{
    struct gpu_work work = {0};
    ARRAY(struct scene_span) kernels = {0};
    ARRAY_EACH (span, scene->spans) {
        if (span->kind != SCENE_KERNEL || launch_time(scene, span) < from || launch_time(scene, span) >= to)
            continue;
        *ARRAY_PUSH(kernels) = *span;
        work.end = MAXIMUM(work.end, span->end);
    }
    for (int64_t time = 0; time < work.end; time++) {
        ARRAY_EACH (kernel, kernels) {
            if (scene_covers(kernel, time)) {
                work.busy++;
                break;
            }
        }
    }
    free(kernels.items);
    return work;
}
