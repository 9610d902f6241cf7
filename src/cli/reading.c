#include "cli/reading.h"

#include "analysis/time/from_log.h"
#include "read/logs/logs.h"

static bool open_source(struct reading *reading, struct source_options options, struct error *error)
{
    options.prefetch = reading->threads > 1;
    options.progress = reading->bytes_read;
    reading->source = source_open(reading->result->run->path, &options, error);
    return reading->source != NULL;
}

bool reading_open(struct reading *reading, struct error *error)
{
    return open_source(reading, (struct source_options){.rewindable = false}, error);
}

bool reading_open_rewindable(struct reading *reading, struct error *error)
{
    return open_source(reading, (struct source_options){.rewindable = true}, error);
}

static bool load_trace(struct reading *reading, unsigned wants, struct error *error)
{
    const struct args *args = reading->session->args;
    reading->options = (struct read_options){
        .wants = wants | window_wants(&args->input.window),
        .scan = reading->session->scan,
        .threads = reading->threads,
    };
    if (!formats_read_trace(&reading->trace, reading->source, &reading->options, error))
        return false;
    bool damaged = run_result_take_facts(reading->result, &reading->trace);
    if (damaged && args->strict) {
        run_result_refuse_damage(reading->result, error);
        return false;
    }
    return true;
}

static bool resolve_window(struct reading *reading, struct error *error)
{
    return window_resolve(&reading->trace, &reading->session->args->input.window, &reading->window, error);
}

bool reading_load(struct reading *reading, unsigned wants, struct error *error)
{
    if (!load_trace(reading, wants, error))
        return false;
    return resolve_window(reading, error);
}

bool reading_load_memory(struct reading *reading, unsigned wants, struct error *error)
{
    if (!load_trace(reading, wants, error))
        return false;
    if (!run_result_require_memory(reading->result, &reading->trace, error))
        return false;
    if (!resolve_window(reading, error))
        return false;
    run_result_summarise(reading->result, &reading->trace, reading->window,
                         reading->session->args->input.devices);
    return true;
}

bool reading_load_log(struct reading *reading, const struct timing_request *request, struct error *error)
{
    const struct args *args = reading->session->args;
    struct run_result *result = reading->result;
    struct timing_log log = {.timing = &result->timing, .request = request};
    struct log_sink sink = {.take = timing_take_entry, .context = &log};
    bool damaged = false;
    bool was_read = logs_read(reading->source, sink, &damaged, &result->findings, error);
    result->complete = !source_is_cut(reading->source);
    if (!result->complete) {
        findings_add(&result->findings, SEVERITY_WARNING, "its compressed data is cut short");
        findings_advise(&result->findings, "the figures leave out whatever followed, so copy it again");
    }
    timing_end_log(&log, &result->findings);
    if (!was_read)
        return false;

    if (window_is_requested(&args->input.window)) {
        error_set(error, "it is a log, which has no clock for a window");
        error_advise(error, "leave out --from, --to, --step and --within");
        return false;
    }
    if (args->strict && (damaged || !result->complete)) {
        run_result_refuse_damage(result, error);
        return false;
    }
    return true;
}

void reading_close(struct reading *reading)
{
    trace_free(&reading->trace);
    source_close(reading->source);
}
