#include "unit/jobs/staged.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/formats/digest.h"
#include "unit/suite.h"

#include <inttypes.h>
#include <stdio.h>

struct run_result *staged_add_run(struct staged *staged, const char *label, size_t folder)
{
    size_t place = staged->experiment.runs.count;
    assert_true(place < MOST_STAGED_RUNS);
    staged->runs[place] = (struct run){
        .path = (char *)label,
        .label = (char *)label,
        .job = (char *)label,
        .folder = folder,
    };
    staged->experiment.name = "model";
    staged->experiment.runs.items = staged->runs;
    staged->experiment.runs.count++;
    staged->result.experiment = &staged->experiment;

    ARRAY_RESERVE(staged->result.all, MOST_STAGED_RUNS);
    struct run_result *run = ARRAY_PUSH(staged->result.all);
    *run = run_result_unread(&staged->experiment, &staged->runs[place]);
    run->state = RUN_DONE;
    run->complete = true;
    return run;
}

struct run_result *staged_add_worker(struct staged *staged, const char *job, size_t folder, const char *name,
                                     int64_t rank)
{
    size_t place = staged->experiment.runs.count;
    struct run_result *worker = staged_add_run(staged, job, folder);
    staged->experiment.of_workers = true;
    staged->files[place] = (struct cycle_file){.path = (char *)name, .number = 1};
    struct run *run = &staged->runs[place];
    run->files = (cycle_file_list){.items = &staged->files[place], .count = 1};
    run->path = (char *)name;
    run->worker = (char *)name;
    run->shares_label = true;

    worker->rank = rank;
    worker->process = (struct process_facts){
        .origin.file_count = 1,
        .id = alloc_printf("%zu", FIRST_STAGED_PROCESS + place),
        .time = {.any = true, .start = 0, .end = SECOND},
    };
    return worker;
}

struct run_result *staged_add_rank(struct staged *staged, const char *job, size_t folder, int64_t rank,
                                   int64_t peak)
{
    size_t place = staged->experiment.runs.count;
    assert_true(place < MOST_STAGED_RUNS);
    char *name = staged->names[place];
    snprintf(name, sizeof staged->names[place], "rank%" PRId64, rank);
    struct run_result *worker = staged_add_worker(staged, job, folder, name, rank);
    staged_add_device(worker, "cuda:0", peak);
    return worker;
}

static int32_t type_of_device(const char *name)
{
    if (strcmp(name, "cpu") == 0)
        return DEVICE_TYPE_CPU;
    return strcmp(name, "shared") == 0 ? DEVICE_TYPE_SHARED : DEVICE_TYPE_CUDA;
}

struct device_summary *staged_add_device(struct run_result *run, const char *name, int64_t peak)
{
    struct device_summary *device = ARRAY_PUSH(run->summary.devices);
    *device = (struct device_summary){
        .key.type = type_of_device(name),
        .absolute = true,
        .peak = peak,
        .peak_cycle = UNKNOWN,
        .failure_cycle = UNKNOWN,
        .first_reserved = UNKNOWN,
        .peak_reserved = UNKNOWN,
        .capacity = UNKNOWN,
    };
    snprintf(device->name, sizeof device->name, "%s", name);
    return device;
}

struct run_result *staged_add_peak(struct staged *staged, const char *label, size_t folder, int64_t peak)
{
    struct run_result *run = staged_add_run(staged, label, folder);
    staged_add_device(run, "cuda:0", peak);
    return run;
}

const struct experiment_result *staged_arrange(struct staged *staged)
{
    experiment_result_arrange(&staged->result, (struct arrangement){.order = RUNS_AGAINST_FIRST});
    return &staged->result;
}

void staged_free(struct staged *staged)
{
    experiment_result_free(&staged->result);
    *staged = (struct staged){0};
}

void staged_write_memory(struct buffer *trace, int time, int address, int64_t bytes, int64_t total)
{
    buffer_printf(
        trace,
        "{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":1,\"tid\":1,\"ts\":%d,\"args\":{\"Device Type\":1,"
        "\"Device Id\":0,\"Addr\":%d,\"Bytes\":%" PRId64 ",\"Total Allocated\":%" PRId64 "}}\n",
        time, address, bytes, total);
}

void staged_write_span(struct buffer *trace, const char *category, const char *name, int time, int duration)
{
    buffer_printf(trace,
                  "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d}\n",
                  category, name, time, duration);
}

void staged_load(struct buffer *text, struct trace *trace, struct run_result *run)
{
    struct read_options options = {.wants = WANT_EVERYTHING, .threads = 1};
    struct error error;
    assert_true(digest_load(buffer_slice(text), &options, trace, &error));
    buffer_free(text);
    run_result_copy_facts(run, trace);
    if (trace->memory.any)
        run_result_summarise(run, trace, WINDOW_WHOLE, NULL);
}

void staged_expect_findings(finding_list *findings, const char *expected)
{
    static const char *const words[] = {
        [SEVERITY_NOTE] = "note",
        [SEVERITY_WARNING] = "warning",
        [SEVERITY_EXCEEDED] = "exceeded",
        [SEVERITY_ERROR] = "error",
    };
    struct buffer actual = {0};
    ARRAY_EACH (finding, *findings)
        buffer_printf(&actual, "%s: %s\n", words[finding->severity], finding->cause);
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    findings_free(findings);
}
