/* The three exports: their exact text for tiny traces, and their figures when they are read back. */
#include "unit/suite.h"

#include "base/files.h"
#include "base/outfile.h"
#include "formats/chrome/scan/scan.h"
#include "formats/export/csv.h"
#include "formats/export/trace_writer.h"
#include "formats/export/window.h"
#include "input/source.h"
#include "memory/summary.h"
#include "unit/formats/digest.h"
#include "unit/formats/generate.h"
#include "unit/formats/quotes.h"
#include "unit/model/spelled.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum export_kind { AS_CSV, AS_SLIM_TRACE, AS_WINDOW };

struct plan {
    enum export_kind kind;
    struct window window;
    const char *devices; /* as for --device */
    bool gzip;
};

static const struct window whole_run = {.from = -LATEST_TIME, .to = LATEST_TIME};

static const char tiny_trace[] =
    "{'schemaVersion': 1, 'distributedInfo': { 'rank' : 2 }, 'traceEvents': [\n"
    " {'ph': 'M', 'name': 'process_name', 'pid': 7, 'args': {'name': 'my script'}},\n"
    " {'ph': 'X', 'cat': 'user_annotation', 'name': 'ProfilerStep#1', 'pid': 7, 'tid': 'main', 'ts': -0.5,"
    "  'dur': 40},\n"
    " {'ph': 'X', 'cat': 'cpu_op', 'name': 'aten::mm', 'pid': 7, 'tid': 8, 'ts': 9, 'dur': 3},\n"
    " {'name': '[memory]', 'pid': 7, 'tid': 8, 'ts': 10, 'args': {'Device Type': 1, 'Device Id': 0,"
    "  'Addr': -16, 'Bytes': 512, 'Total Allocated': 1024, 'Total Reserved': 2048}},\n"
    " {'name': '[memory]', 'pid': 7, 'tid': 9, 'ts': 20.25, 'args': {'Device Type': 0, 'Device Id': -1,"
    "  'Bytes': 8}},\n"
    " {'name': '[OutOfMemory]', 'pid': 7, 'tid': 8, 'ts': 30, 'args': {'Device Type': 1, 'Device Id': 0,"
    "  'Bytes': 4096, 'Total Allocated': 1024}}\n"
    "]}";

static unsigned wants_of(enum export_kind kind)
{
    switch (kind) {
    case AS_CSV:
        return EXPORT_CSV_WANTS;
    case AS_SLIM_TRACE:
        return EXPORT_SLIM_WANTS;
    default:
        return EXPORT_WINDOW_WANTS;
    }
}

/* The caller frees the result. */
static char *make_temporary_file(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = files_join(folder ? folder : "/tmp", "tracepeak-export-XXXXXX");
    int descriptor = mkstemp(path);
    assert_true(descriptor >= 0);
    close(descriptor);
    return path;
}

/* Removes the file. The caller frees the result. */
static struct buffer take_file(const char *path)
{
    struct buffer bytes = {0};
    FILE *file = fopen(path, "rb");
    unlink(path);
    assert_non_null(file);
    char piece[4096];
    while (!feof(file) && !ferror(file)) {
        size_t length = fread(piece, 1, sizeof piece, file);
        buffer_append(&bytes, piece, length);
    }
    fclose(file);
    return bytes;
}

/* The bytes of the file that the plan makes of that text. The caller frees them. */
static struct buffer export_of(struct slice text, struct plan plan)
{
    struct read_options options = {
        .wants = wants_of(plan.kind),
        .scan = scan_available()[0].scan,
        .threads = 2,
        .range_bytes = 4000,
    };
    struct error error;
    struct trace trace = {0};
    struct source *source = digest_open(text, &options, &error);
    assert_non_null(source);
    assert_true(formats_read_trace(&trace, source, &options, &error));
    struct summary summary;
    summary_measure(&trace, plan.window, plan.devices, &summary);

    char *path = make_temporary_file();
    bool *chosen = alloc_zeroed(trace.devices.count, sizeof *chosen);
    ARRAY_EACH (device, summary.devices)
        chosen[device->number] = true;
    struct export_request request = {
        .trace = &trace,
        .window = plan.window,
        .chosen = chosen,
        .file = outfile_begin(path, &error),
        .gzip = plan.gzip,
    };
    assert_non_null(request.file);

    struct export_origin origin = {.source = source, .file_count = 1, .options = &options};
    if (plan.kind == AS_CSV)
        export_csv(&request);
    else if (plan.kind == AS_SLIM_TRACE)
        assert_true(export_slim_trace(&request, &error));
    else
        assert_true(export_window(&request, &origin, &error));
    assert_true(outfile_commit(request.file, &error));

    struct buffer bytes = take_file(path);
    outfile_free(request.file);
    free(path);
    free(chosen);
    summary_free(&summary);
    trace_free(&trace);
    source_close(source);
    return bytes;
}

static void check_text(const char *quoted_input, struct plan plan, const char *quoted_output)
{
    char *input = quotes_doubled(quoted_input);
    char *expected = quotes_doubled(quoted_output);
    struct buffer actual = export_of(slice_of(input), plan);
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    free(expected);
    free(input);
}

static void csv_has_a_row_for_each_change_and_leaves_unknown_figures_empty(void **state)
{
    check_text(tiny_trace, (struct plan){.kind = AS_CSV, .window = whole_run},
               "device,time_ns,bytes,allocated_bytes,reserved_bytes,address\n"
               "cuda:0,0,512,1024,2048,-16\n"
               "cpu,10250,8,8,,\n");
}

static void csv_keeps_to_its_window_and_its_devices(void **state)
{
    check_text(tiny_trace, (struct plan){.kind = AS_CSV, .window = {.from = 10001, .to = 20250}},
               "device,time_ns,bytes,allocated_bytes,reserved_bytes,address\n"
               "cpu,10250,8,8,,\n");
    check_text(tiny_trace, (struct plan){.kind = AS_CSV, .window = whole_run, .devices = "gpu"},
               "device,time_ns,bytes,allocated_bytes,reserved_bytes,address\n"
               "cuda:0,0,512,1024,2048,-16\n");
}

static void csv_of_a_cut_trace_says_so_in_each_row(void **state)
{
    check_text(
        "[{'name': '[memory]', 'ts': 1, 'args': {'Device Type': 0, 'Device Id': -1, 'Bytes': 8}}, {'na",
        (struct plan){.kind = AS_CSV, .window = whole_run},
        "device,time_ns,bytes,allocated_bytes,reserved_bytes,address,complete\n"
        "cpu,0,8,8,,,false\n");
}

static void a_slim_trace_has_the_header_steps_memory_events_and_counters(void **state)
{
    check_text(
        tiny_trace, (struct plan){.kind = AS_SLIM_TRACE, .window = whole_run},
        "{\n"
        "'tracepeak':{'schema':1,'complete':true},\n"
        "'schemaVersion':1,\n"
        "'distributedInfo':{'rank':2},\n"
        "'traceEvents':[\n"
        "{'ph':'M','name':'process_name','pid':7,'args':{'name':'my script'}},\n"
        "{'ph':'X','name':'ProfilerStep#1','pid':7,'tid':'main','ts':-0.500,'cat':'user_annotation',"
        "'dur':40.000},\n"
        "{'ph':'X','name':'nn.Module: (forward pass)','pid':7,'tid':'forward passes','ts':9.000,"
        "'cat':'user_annotation','dur':3.000},\n"
        "{'ph':'i','name':'[memory]','pid':7,'tid':8,'ts':10.000,'cat':'cpu_instant_event','s':'t',"
        "'args':{'Device Type':1,'Device Id':0,'Bytes':512,'Addr':-16,'Total Allocated':1024,"
        "'Total Reserved':2048}},\n"
        "{'ph':'C','name':'cuda:0 memory','pid':7,'tid':8,'ts':10.000,"
        "'args':{'allocated':1024,'reserved':2048}},\n"
        "{'ph':'i','name':'[memory]','pid':7,'tid':9,'ts':20.250,'cat':'cpu_instant_event','s':'t',"
        "'args':{'Device Type':0,'Device Id':-1,'Bytes':8}},\n"
        "{'ph':'C','name':'cpu memory','pid':7,'tid':9,'ts':20.250,'args':{'allocated':8}},\n"
        "{'ph':'i','name':'[OutOfMemory]','pid':7,'tid':8,'ts':30.000,'cat':'cpu_instant_event','s':'t',"
        "'args':{'Device Type':1,'Device Id':0,'Bytes':4096,'Total Allocated':1024}}\n"
        "]}\n");
}

static void a_window_has_metadata_the_events_that_overlap_it_and_the_levels_at_its_start(void **state)
{
    check_text(tiny_trace, (struct plan){.kind = AS_WINDOW, .window = {.from = 12000, .to = 25000}},
               "{\n"
               "'tracepeak':{'schema':1,'complete':true,'lacks':'rest','openings':["
               "{'device':'cuda:0','pid':'7','time_ns':20250,'allocated':1024,'reserved':2048,'sum':false},"
               "{'device':'cpu','pid':'7','time_ns':20250,'allocated':0,'sum':true}]},\n"
               "'schemaVersion':1,\n"
               "'distributedInfo':{'rank':2},\n"
               "'traceEvents':[\n"
               "{'ph':'M','name':'process_name','pid':7,'args':{'name':'my script'}},\n"
               "{'ph':'X','cat':'user_annotation','name':'ProfilerStep#1','pid':7,'tid':'main','ts':-0.5,"
               "'dur':40},\n"
               "{'name':'[memory]','pid':7,'tid':9,'ts':20.25,'args':{'Device Type':0,'Device Id':-1,"
               "'Bytes':8}},\n"
               "{'ph':'C','name':'cuda:0 memory','pid':7,'tid':8,'ts':12.000,"
               "'args':{'allocated':1024,'reserved':2048}},\n"
               "{'ph':'C','name':'cpu memory','pid':7,'tid':9,'ts':12.000,'args':{'allocated':0}},\n"
               "{'ph':'C','name':'cpu memory','pid':7,'tid':9,'ts':20.250,'args':{'allocated':8}}\n"
               "]}\n");
}

static void a_window_completes_the_pairs_that_cross_its_ends(void **state)
{
    check_text("[{'ph':'B','name':'early','pid':1,'tid':1,'ts':1}, {'ph':'E','pid':1,'tid':1,'ts':2},"
               " {'ph':'B','name':'outer','pid':1,'tid':1,'ts':3},"
               " {'ph':'B','name':'inner','pid':1,'tid':1,'ts':6,'cat':'cpu_op'},"
               " {'ph':'E','pid':1,'tid':1,'ts':8}, {'ph':'E','pid':1,'tid':1,'ts':9}]",
               (struct plan){.kind = AS_WINDOW, .window = {.from = 5000, .to = 7000}},
               "{\n"
               "'tracepeak':{'schema':1,'complete':true,'lacks':'rest'},\n"
               "'traceEvents':[\n"
               "{'ph':'B','name':'outer','pid':1,'tid':1,'ts':3.000},\n"
               "{'ph':'B','name':'inner','pid':1,'tid':1,'ts':6,'cat':'cpu_op'},\n"
               "{'ph':'E','name':'inner','pid':1,'tid':1,'ts':8.000,'cat':'cpu_op'},\n"
               "{'ph':'E','name':'outer','pid':1,'tid':1,'ts':9.000}\n"
               "]}\n");
}

static void a_window_writes_a_damaged_event_as_valid_json(void **state)
{
    check_text("[{'ph': 'X', 'name': 'a'b', 'pid': 1, 'tid': 1, 'ts': 5, 'dur': 1, 'args': {'note': N/A}}]",
               (struct plan){.kind = AS_WINDOW, .window = whole_run},
               "{\n"
               "'tracepeak':{'schema':1,'complete':true},\n"
               "'traceEvents':[\n"
               "{'name':'a\\'b','ts':5.000,'ph':'X','dur':1.000,'pid':1,'tid':1,'args':{}}\n"
               "]}\n");
}

static struct trace load(struct slice text)
{
    struct read_options options = {.wants = WANT_MEMORY, .threads = 1};
    struct trace trace;
    struct error error;
    assert_true(digest_load(text, &options, &trace, &error));
    return trace;
}

static void check_same_figures(struct trace *copy, struct trace *original)
{
    struct summary actual;
    struct summary expected;
    summary_measure(copy, whole_run, NULL, &actual);
    summary_measure(original, whole_run, NULL, &expected);
    assert_int_equal(actual.devices.count, GENERATED_DEVICES);
    assert_int_equal(expected.devices.count, GENERATED_DEVICES);
    for (size_t i = 0; i < GENERATED_DEVICES; i++) {
        const struct device_summary *found = &actual.devices.items[i];
        const struct device_summary *known = &expected.devices.items[i];
        assert_int_equal(found->events, known->events);
        assert_int_equal(found->baseline, known->baseline);
        assert_int_equal(found->peak, known->peak);
        assert_int_equal(found->peak_time, known->peak_time);
        assert_int_equal(found->end, known->end);
    }
    summary_free(&actual);
    summary_free(&expected);
}

/* An export is valid whatever its source was, and only passes on whether that was complete. */
static void check_same_completeness(const struct trace *copy, const struct trace *original)
{
    assert_int_equal(trace_is_complete(copy), trace_is_complete(original));
    finding_list warnings = {0};
    trace_describe_damage(copy, &warnings);
    ARRAY_EACH (warning, warnings)
        assert_string_equal(warning->cause, "it was exported from an incomplete trace");
    findings_free(&warnings);
}

static void check_reads_back(uint64_t seed, struct harm harm, struct plan plan)
{
    /* Enough for several of the sink's pieces. */
    struct made_trace made = generate(seed, 5000, harm);
    struct buffer exported = export_of(buffer_slice(&made.text), plan);
    assert_int_equal(slice_starts(buffer_slice(&exported), "\x1f\x8b"), plan.gzip);
    struct trace original = load(buffer_slice(&made.text));
    struct trace copy = load(buffer_slice(&exported));
    check_same_figures(&copy, &original);
    check_same_completeness(&copy, &original);
    trace_free(&copy);
    trace_free(&original);
    buffer_free(&exported);
    generate_free(&made);
}

static void a_slim_trace_reads_back_with_the_same_figures(void **state)
{
    struct plan plan = {.kind = AS_SLIM_TRACE, .window = whole_run};
    check_reads_back(0, (struct harm){.spans = 5}, plan);
    plan.gzip = true;
    check_reads_back(1, (struct harm){.spans = 5, .memory = 1}, plan);
}

static void a_window_of_the_whole_run_reads_back_with_the_same_figures(void **state)
{
    struct plan plan = {.kind = AS_WINDOW, .window = whole_run};
    check_reads_back(2, (struct harm){.spans = 5, .memory = 1}, plan);
    plan.gzip = true;
    check_reads_back(3, (struct harm){.spans = 5}, plan);
}

#define WITH_SHARED FILE_OF(ON_CPU(1, 8, 8) ON_CPU(2, 100, 0) ON_CPU(3, -30, 0) ON_CPU(4, -8, 0))

static void csv_lists_shared_memory_as_the_cpus_unless_only_it_is_chosen(void **state)
{
    check_text(WITH_SHARED, (struct plan){.kind = AS_CSV, .window = whole_run},
               "device,time_ns,bytes,allocated_bytes,reserved_bytes,address\n"
               "cpu,0,8,8,,\n"
               "cpu,1000,100,8,,\n"
               "cpu,2000,-30,8,,\n"
               "cpu,3000,-8,0,,\n");
    check_text(WITH_SHARED, (struct plan){.kind = AS_CSV, .window = whole_run, .devices = "shared"},
               "device,time_ns,bytes,allocated_bytes,reserved_bytes,address\n"
               "shared,1000,100,100,,\n"
               "shared,2000,-30,70,,\n");
}

static void check_shared_reads_back(const char *devices, const char *expected)
{
    char *text = quotes_doubled(WITH_SHARED);
    struct plan plan = {.kind = AS_SLIM_TRACE, .window = whole_run, .devices = devices};
    struct buffer exported = export_of(slice_of(text), plan);
    struct trace copy = load(buffer_slice(&exported));
    spelled_assert_levels(&copy, expected);
    trace_free(&copy);
    buffer_free(&exported);
    free(text);
}

static void shared_memory_reads_back_with_or_without_the_cpu(void **state)
{
    check_shared_reads_back(NULL, "cpu=8 shared=100 shared=70 cpu=0 ");
    check_shared_reads_back("shared", "shared=100 shared=70 ");
}

UNIT_SUITE(export)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_has_a_row_for_each_change_and_leaves_unknown_figures_empty),
        cmocka_unit_test(csv_keeps_to_its_window_and_its_devices),
        cmocka_unit_test(csv_of_a_cut_trace_says_so_in_each_row),
        cmocka_unit_test(a_slim_trace_has_the_header_steps_memory_events_and_counters),
        cmocka_unit_test(a_window_has_metadata_the_events_that_overlap_it_and_the_levels_at_its_start),
        cmocka_unit_test(a_window_completes_the_pairs_that_cross_its_ends),
        cmocka_unit_test(a_window_writes_a_damaged_event_as_valid_json),
        cmocka_unit_test(a_slim_trace_reads_back_with_the_same_figures),
        cmocka_unit_test(a_window_of_the_whole_run_reads_back_with_the_same_figures),
        cmocka_unit_test(csv_lists_shared_memory_as_the_cpus_unless_only_it_is_chosen),
        cmocka_unit_test(shared_memory_reads_back_with_or_without_the_cpu),
    };
    return cmocka_run_group_tests_name("export", tests, NULL, NULL);
}
