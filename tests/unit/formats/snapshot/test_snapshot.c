/* Which devices a snapshot has, and which of them count for what it lacks. */
#include "unit/suite.h"

#include "unit/formats/snapshot/pickled.h"

#define GPU_SEGMENT SEGMENT(0, 2M, USED(1K) GAP(2047K))
#define NPU_ORDER SEGMENT_WITH("device:0 segment_pool_id:[0 0] segment_type:small", 0, 2M, GAP(2M))
#define HOST_SEGMENT(address, size, block) SEGMENT_WITH("device:-1", address, size, block)
#define WITH_HOST(gpu_entries, segments, entries)                                                            \
    SNAPSHOT_WITH(GPU_SEGMENT, gpu_entries, "host_segments:[" segments "] host_traces:[" entries "]")

static void assert_device(const char *literal, const char *name)
{
    struct trace trace;
    pickled_load(literal, &trace);
    assert_int_equal(trace.devices.count, 1);
    assert_string_equal(trace.devices.items[0].name, name);
    trace_free(&trace);
}

static void the_settings_or_else_the_segments_tell_the_type_of_device(void **state)
{
    assert_device(SNAPSHOT(GPU_SEGMENT, ""), "cuda:0");
    assert_device(
        SNAPSHOT_WITH(GPU_SEGMENT, "", "allocator_settings:{PYTORCH_ALLOC_CONF:'' expandable_segments:0}"),
        "xpu:0");
    assert_device(
        SNAPSHOT_WITH(GPU_SEGMENT, "", "allocator_settings:{PYTORCH_ALLOC_CONF:'' max_split_size:-1}"),
        "cuda:0");
    assert_device(SNAPSHOT_WITH(GPU_SEGMENT, "",
                                "allocator_settings:{PYTORCH_CUDA_ALLOC_CONF:'' max_split_size:-1 "
                                "pinned_use_hip_host_register:0}"),
                  "hip:0");
    assert_device(SNAPSHOT(NPU_ORDER, ""), "privateuse1:0");
    assert_device(SNAPSHOT(SEGMENT(0, 1K, BLOCK(active_allocated, 1K, 512, "")), ""), "privateuse1:0");
    assert_device(
        SNAPSHOT_WITH(NPU_ORDER, "", "allocator_settings:{PYTORCH_CUDA_ALLOC_CONF:'' max_split_size:-1}"),
        "cuda:0");
    assert_device("{segments:[] host_segments:[" HOST_SEGMENT(0, 8, USED(8)) "]}", "pinned");
}

static void a_pinned_block_fills_its_segment(void **state)
{
    struct trace trace;
    pickled_load(WITH_HOST(ENTRY(alloc, 0, 1K), HOST_SEGMENT(0, 8M, GAP(8M)) HOST_SEGMENT(8M, 8, GAP(8)),
                           ENTRY_AT(1, alloc, 8M, 5, IN_FORWARD) FREE(0, 5M)
                               ENTRY_AT(2, free_completed, 8M, 5, IN_FORWARD)),
                 &trace);
    const struct device *pinned = &trace.devices.items[1];
    assert_false(device_is_accelerator(pinned->key));
    assert_int_equal(device_baseline(pinned), 8 * MIB);
    assert_int_equal(pinned->first.memory.bytes, 8);
    assert_int_equal(trace.damage.warnings.count, 0);
    trace_free(&trace);
}

static void assert_whole(const char *literal, unsigned lacks, size_t warnings)
{
    struct trace trace;
    pickled_load(literal, &trace);
    assert_true(trace_is_complete(&trace));
    assert_int_equal(trace.lacks, lacks);
    assert_int_equal(trace.damage.warnings.count, warnings);
    trace_free(&trace);
}

static void pinned_memory_neither_hides_nor_adds_to_what_the_gpu_lacks(void **state)
{
    const char *only_pinned_history =
        WITH_HOST("", HOST_SEGMENT(0, 8, USED(8)), ENTRY_AT(1, alloc, 0, 8, IN_FORWARD));
    assert_whole(only_pinned_history, LACK_HISTORY, 0);
    const char *lost_start =
        WITH_HOST(ENTRY_AT(1, alloc, 0, 1K, IN_FORWARD), HOST_SEGMENT(0, 8, OWNED(8, IN_FORWARD)), "");
    assert_whole(lost_start, 0, 0);
    const char *contradiction = WITH_HOST(ENTRY_AT(1, alloc, 0, 1K, IN_FORWARD), HOST_SEGMENT(0, 8, GAP(8)),
                                          ENTRY_AT(1, alloc, 0, 8, IN_FORWARD));
    assert_whole(contradiction, 0, 1);
    const char *malformed = WITH_HOST(ENTRY_AT(1, alloc, 0, 1K, IN_FORWARD), "7", "");
    assert_whole(malformed, 0, 1);
}

UNIT_SUITE(snapshot)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_settings_or_else_the_segments_tell_the_type_of_device),
        cmocka_unit_test(a_pinned_block_fills_its_segment),
        cmocka_unit_test(pinned_memory_neither_hides_nor_adds_to_what_the_gpu_lacks),
    };
    return cmocka_run_group_tests_name("snapshot", tests, NULL, NULL);
}
