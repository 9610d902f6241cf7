#include "cli/runner.h"

#include "base/threads.h"
#include "jobs/experiment_result.h"

/* The runs that are read side by side. */
struct run_tasks {
    const struct runner *runner;
    struct reading_options options;
    struct progress *progress;
    ARRAY(struct run_result *) results;
    size_t threads_each;
};

struct runner runner_open(struct session *session, const struct command_ops *ops)
{
    struct runner runner = {.session = session, .ops = ops};
    ARRAY_EACH (experiment, session->experiments)
        *ARRAY_PUSH(runner.results) = experiment_result_unread(experiment);
    return runner;
}

static bool load_and_compute(const struct runner *runner, struct reading *reading, struct error *error)
{
    const struct command_ops *ops = runner->ops;
    if (ops->read)
        return ops->read(runner->session, reading, ops->context, error);
    if (!reading_load_memory(reading, ops->wants, error))
        return false;
    if (runner->session->is_gate && !worker_reader_is_one_recording(&reading->reader)) {
        error_set(error, "the cycles of its worker are of more than one recording");
        error_advise(error, "keep each recording in a folder of its own");
        return false;
    }
    if (!ops->compute)
        return true;
    return ops->compute(runner->session, reading, ops->context, error);
}

static void fill_result(const struct runner *runner, struct reading *reading)
{
    struct error error;
    bool computed = load_and_compute(runner, reading, &error);
    /* A store that failed ends its sweeps early, which can look like another fault, so its error wins. */
    bool stored = trace_check(&reading->trace, &error);
    struct run_result *result = reading->result;
    if (!computed || !stored) {
        run_result_fail(result, &error);
        return;
    }
    result->state = RUN_DONE;
    /* A gate says itself what a run's lacks mean for its limits. Without a gate, missing weights have a note
     * of their own, and a window is no news. */
    if (!runner->session->is_gate)
        lacks_describe(result->lacks & ~(LACKS_OF_WEIGHTS | LACK_REST), SEVERITY_WARNING, NULL,
                       &result->findings);
}

static void read_run(void *context, size_t index)
{
    const struct run_tasks *tasks = context;
    struct run_result *first = tasks->results.items[index];
    struct reading reading =
        reading_open(&tasks->options, first, tasks->threads_each, &tasks->progress->bytes_read);
    fill_result(tasks->runner, &reading);
    while (reading_unload(&reading)) {
        struct run_result further = run_result_unread(first->experiment, first->run);
        reading.result = &further;
        fill_result(tasks->runner, &reading);
        *ARRAY_PUSH(first->further) = further;
    }
    reading_close(&reading);
}

static size_t threads_for_each_run(size_t threads, size_t run_count)
{
    enum { RUNS_THAT_KEEP_A_THREAD_BUSY = 4 };
    if (threads == 1 || run_count == 0 || run_count >= RUNS_THAT_KEEP_A_THREAD_BUSY * threads)
        return 1;
    /* With few runs, the last would be left alone on one core unless each can use two. */
    return MAXIMUM(2, threads / run_count);
}

void runner_read(const struct runner *runner, struct experiment_result *const *results, size_t count,
                 size_t threads, struct progress *progress)
{
    const struct session *session = runner->session;
    const struct args *args = session->args;
    struct reading_options options = {
        .window = args->input.window,
        .devices = args->input.devices,
        .counters = args_counters(args),
        .cycle_chosen = args->input.cycle.kind != CYCLE_ALL,
        .strict = args->strict,
        .scan = session->scan,
    };
    struct run_tasks tasks = {.runner = runner, .options = options, .progress = progress};
    for (size_t i = 0; i < count; i++)
        ARRAY_EACH (run, results[i]->all)
            if (run->run->path)
                *ARRAY_PUSH(tasks.results) = run;
    tasks.threads_each = threads_for_each_run(threads, tasks.results.count);
    threads_for_each(tasks.results.count, threads, read_run, &tasks);
    free(tasks.results.items);

    struct arrangement arrangement = {
        .order = runner->ops->order,
        .labelled = args->input.labels.count > 0,
        .devices_chosen = args->input.devices != NULL,
        .cycle_chosen = options.cycle_chosen,
        .ranks_declared = args->input.ranks,
        .is_for_gate = session->is_gate,
    };
    for (size_t i = 0; i < count; i++)
        experiment_result_arrange(results[i], arrangement);
}

void runner_read_all(struct runner *runner)
{
    ARRAY(struct experiment_result *) all = {0};
    ARRAY_EACH (result, runner->results)
        *ARRAY_PUSH(all) = result;

    struct progress progress;
    terminal_start_progress(&progress, &runner->session->experiments, 0, runner->session->args->quiet);
    runner_read(runner, all.items, all.count, runner->session->threads, &progress);
    terminal_stop_progress(&progress);
    free(all.items);
}

const struct experiment_result *runner_next(struct runner *runner)
{
    struct session *session = runner->session;
    while (runner->next < runner->results.count) {
        /* The document grows as the results shrink. */
        if (runner->next > 0)
            experiment_result_free(&runner->results.items[runner->next - 1]);
        const struct experiment_result *result = &runner->results.items[runner->next];
        runner->next++;

        experiment_result_list_hosts(result, &session->hosts);
        bool has_runs = experiment_result_report(result, &session->document.findings);
        if (has_runs)
            experiment_result_suggest_ranks(&runner->hint, result, &session->document.findings);
        if (has_runs && runner->ops->notes_older_memory)
            older_memory_note(result, &runner->told_of_older_memory, &session->document.findings);
        session_print_findings(session);
        if (!has_runs) {
            if (experiment_result_has_traces(result))
                *ARRAY_PUSH(runner->failed) = result->experiment;
            else
                names_add(&runner->traceless, slice_of(result->experiment->name));
            continue;
        }
        if (!experiment_result_is_complete(result))
            session->incomplete = true;
        runner->any_shown = true;
        return result;
    }
    return NULL;
}

void runner_close(struct runner *runner)
{
    finding_list *findings = &runner->session->document.findings;
    if (!runner->any_shown && !findings_have(findings, SEVERITY_ERROR)) {
        findings_add(findings, SEVERITY_ERROR, "no file in %s is a trace",
                     runner->session->args->operands.items[0]);
        findings_advise(findings, "name a folder with the profiler's .json files, or with snapshots");
    }
    ARRAY_EACH (result, runner->results)
        experiment_result_free(result);
    free(runner->results.items);
    free(runner->failed.items);
    names_free(&runner->traceless);
}
