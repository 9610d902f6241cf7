#include "cli/job.h"

#include "base/units.h"

const char *job_source_name(const struct job *job)
{
    return strcmp(job->run->path, "-") == 0 ? "standard input" : job->run->path;
}

bool job_open(const struct session *session, struct job *job, bool rewindable, struct reading *reading,
              struct error *error)
{
    struct source_options options = {job->threads > 1, rewindable, &session->progress->bytes_read};
    reading->source = source_open(job->run->path, &options, error);
    return reading->source;
}

bool job_refuse_damage(struct job *job, struct error *error)
{
    return error_set_joined(error, "refused by --strict: %.*s; without --strict the rest is used",
                            (int)strlen(job->notes.items[0].cause), job->notes.items[0].cause);
}

static bool refuse_no_memory(const struct job *job, const struct trace *trace, struct error *error)
{
    if (trace_is_complete(trace))
        return error_set_joined(
            error,
            "it has no memory events among its %s; record with profile(profile_memory=True), or "
            "try `tracepeak time`",
            units_amount(job->facts.events, "event").text);
    return error_set_joined(
        error, "it has no usable memory events: %.*s; record it again, with profile(profile_memory=True)",
        (int)strlen(job->notes.items[0].cause), job->notes.items[0].cause);
}

bool job_load(const struct session *session, struct job *job, unsigned wants, bool needs_memory,
              struct reading *reading, struct error *error)
{
    const struct args *args = session->args;
    struct trace *trace = &reading->trace;
    reading->options = (struct read_options){
        .wants = wants | window_wants(&args->input.window), .scan = session->scan, .threads = job->threads};
    if ((!reading->source && !job_open(session, job, false, reading, error)) ||
        !read_trace(trace, reading->source, &reading->options, error))
        return false;
    job->facts.complete = trace_is_complete(trace);
    job->facts.rank = trace->rank;
    job->facts.events = trace->event_count;
    if (trace_describe_damage(trace, &job->notes) && args->strict)
        return job_refuse_damage(job, error);
    if (needs_memory && !trace->memory.any)
        return refuse_no_memory(job, trace, error);
    if (!window_resolve(trace, &args->input.window, &reading->window, error))
        return false;
    if (!needs_memory)
        return true;
    summary_measure(trace, reading->window, args->input.devices, &job->summary);
    summary_describe(&job->summary, &job->notes);
    job->facts.unselected = !job->summary.devices.count;
    if (job->facts.unselected) {
        struct buffer names = {0};
        ARRAY_EACH (device, trace->devices)
            buffer_printf(&names, "%s%s", names.length ? ", " : "", device->name);
        error_set_joined(error, "no device matches --device %s; its devices are: %s", args->input.devices,
                         buffer_text(&names));
        buffer_free(&names);
    }
    return true;
}

void job_close(struct reading *reading)
{
    trace_free(&reading->trace);
    source_close(reading->source);
}
