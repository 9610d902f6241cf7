/* Exports of joined cycles, read back and compared with the simulation that wrote those cycles. */
#include "base/outfile.h"
#include "formats/export/trace_writer.h"
#include "formats/export/window.h"
#include "formats/formats.h"
#include "memory/summary.h"
#include "unit/model/recording.h"
#include "unit/suite.h"

#include <stdlib.h>

#define EXPORTED "exported.json"

static const struct read_options only_memory = {.wants = WANT_MEMORY, .threads = 1};

/* Writes the cycles to files, which a window's export reads again. */
static bool write_window(const struct recording *recording, const struct export_request *request,
                         struct error *error)
{
    size_t count = recording->cycles.count;
    struct export_file *files = alloc_zeroed(count, sizeof *files);
    for (size_t i = 0; i < count; i++) {
        char *path = alloc_printf("c%zu", i + 1);
        sandbox_write(path, buffer_slice(&recording->cycles.items[i].text));
        files[i] = (struct export_file){.path = path, .cycle = (int64_t)i + 1};
    }
    struct export_origin origin = {.files = files, .file_count = count, .options = &only_memory};
    bool written = export_window(request, &origin, error);
    for (size_t i = 0; i < count; i++)
        free((char *)files[i].path);
    free(files);
    return written;
}

enum export_kind { AS_SLIM_TRACE, AS_WINDOW };

static bool export_whole(struct recording *recording, enum export_kind kind, struct error *error)
{
    struct summary summary;
    summary_measure(&recording->trace, WINDOW_WHOLE, NULL, &summary);
    bool *chosen = alloc_zeroed(recording->trace.devices.count, sizeof *chosen);
    ARRAY_EACH (device, summary.devices)
        chosen[device->number] = true;
    struct export_request request = {
        .trace = &recording->trace,
        .window = WINDOW_WHOLE,
        .chosen = chosen,
        .file = outfile_begin(EXPORTED, error),
    };
    assert_non_null(request.file);
    bool written = true;
    if (kind == AS_SLIM_TRACE)
        written = export_slim_trace(&request, error);
    else
        written = write_window(recording, &request, error);
    if (written)
        assert_true(outfile_commit(request.file, error));
    outfile_free(request.file);
    free(chosen);
    summary_free(&summary);
    return written;
}

static void assert_reads_back(const struct recording *recording)
{
    struct trace copy = {0};
    struct error error;
    struct source *source = source_open(EXPORTED, &(struct source_options){0}, &error);
    assert_non_null(source);
    assert_true(formats_read_trace(&copy, source, &only_memory, &error));
    source_close(source);
    assert_int_equal(copy.damage.warnings.count, 0);

    struct levels levels;
    struct change change = {0};
    levels_open(&levels, &copy);
    ARRAY_EACH (expected, recording->changes) {
        assert_true(levels_step(&levels, LATEST_TIME, &change));
        assert_int_equal(change.event.time, expected->time);
        assert_int_equal(change.event.device, expected->device);
        assert_int_equal(change.kind, expected->kind);
        assert_int_equal(change.after, expected->level);
    }
    assert_false(levels_step(&levels, LATEST_TIME, &change));
    levels_close(&levels);
    trace_free(&copy);
}

static void check_slim_trace(struct recording *recording)
{
    struct error error;
    assert_true(export_whole(recording, AS_SLIM_TRACE, &error));
    assert_reads_back(recording);
}

static void a_slim_trace_reads_back_with_the_same_cycles_and_levels(void **state)
{
    recording_check_random(check_slim_trace);
}

static void check_window(struct recording *recording)
{
    struct error error;
    bool written = export_whole(recording, AS_WINDOW, &error);
    assert_int_equal(written, recording->has_one_clock);
    if (written)
        assert_reads_back(recording);
    else
        assert_non_null(strstr(error.remedy, "--cycle"));
}

static void a_window_reads_back_likewise_unless_its_cycles_have_several_clocks(void **state)
{
    recording_check_random(check_window);
}

UNIT_SUITE(export_of_cycles)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(a_slim_trace_reads_back_with_the_same_cycles_and_levels),
        RECORDING_TEST(a_window_reads_back_likewise_unless_its_cycles_have_several_clocks),
    };
    return cmocka_run_group_tests_name("export_of_cycles", tests, NULL, NULL);
}
