/* gpu_scene.h - what brute force says of the GPU work that a scene's host launched. */
#ifndef TRACEPEAK_TESTS_UNIT_ANALYSIS_COMPARE_GPU_SCENE_H
#define TRACEPEAK_TESTS_UNIT_ANALYSIS_COMPARE_GPU_SCENE_H

#include "unit/analysis/time/scene.h"

/* Both are 0 if there is none. */
struct gpu_work {
    int64_t busy; /* the instants at which any of it runs */
    int64_t end;
};

/* The work that was launched from `from` up to `to`, which is excluded. */
struct gpu_work gpu_scene_launched_in(const struct scene *scene, int64_t from, int64_t to);

#endif
