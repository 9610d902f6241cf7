/* gpu_scene.h - random scenes of a training loop on a GPU, and what brute force says of the work that a
 * scene's host launched. */
#ifndef TRACEPEAK_TESTS_UNIT_TIME_GPU_SCENE_H
#define TRACEPEAK_TESTS_UNIT_TIME_GPU_SCENE_H

#include "unit/time/scene.h"

/* Both are 0 if there is none. */
struct gpu_work {
    int64_t busy; /* the instants at which any of it runs */
    int64_t end;
};

/* The work that was launched from `from` up to `to`, which is excluded. */
struct gpu_work gpu_scene_launched_in(const struct scene *scene, int64_t from, int64_t to);

/* Calls `check` with some hundreds of synthetic loops, the same each time. Their kernels queue on two
 * streams, so that the host gets steps ahead, and in half of them the GPU's clock lags behind the host's. */
void gpu_scene_check_random(void (*check)(struct scene *scene));

/* In place of cmocka_unit_test, for a test that calls it: a failure then gives the seed. */
#define GPU_SCENE_TEST(test) cmocka_unit_test_teardown(test, gpu_scene_report_seed)
int gpu_scene_report_seed(void **state);

#endif
