#include "jobs/reading.h"

#include "formats/formats.h"
#include "formats/logs/logs.h"
#include "jobs/runs.h"
#include "model/completeness.h"
#include "model/device_choice.h"
#include "time/from_log.h"

struct reading reading_open(const struct reading_options *options, struct run_result *result, size_t threads,
                            _Atomic uint64_t *bytes_read)
{
    struct worker_reader reader = {
        .run = result->run,
        .source_options = {.prefetch = threads > 1, .progress = bytes_read},
        .options = {.counters = options->counters,
                    .devices = options->devices,
                    .scan = options->scan,
                    .threads = threads},
    };
    return (struct reading){.options = *options, .result = result, .reader = reader};
}

bool reading_sniff(struct reading *reading, bool *is_log, struct error *error)
{
    /* Only traces come in cycles, or hold several processes. */
    *is_log = false;
    if (reading->reader.run->files.count > 1 || reading->reader.next_file > 0)
        return true;
    if (!worker_reader_open_source(&reading->reader, error))
        return false;
    *is_log = sniff_is_log(source_head(reading->reader.source));
    return true;
}

/* Few workers lack memory events, so it is cheaper to read those again than to keep the GPU's spans of
 * all. */
static bool may_have_gpu_work(const struct reading *reading)
{
    if (reading->reader.options.wants & WANT_GPU)
        return reading->trace.has.gpu_work;
    struct worker_reader again = {.run = reading->reader.run, .options = reading->reader.options};
    again.options.wants = WANT_GPU;
    bool found = false;
    while (!found && worker_reader_has_more(&again)) {
        struct trace trace = {0};
        struct worker_origin origin;
        struct error unused;
        found = !worker_reader_next(&again, &trace, &origin, &unused) || trace.has.gpu_work;
        trace_free(&trace);
    }
    worker_reader_close(&again);
    return found;
}

/* Whether a trace without memory events needs none, as a server's front end beside its workers. A file that
 * stands by itself is expected to have them. */
static bool may_be_idle(const struct reading *reading)
{
    const struct run_result *result = reading->result;
    if (!result->experiment->of_workers)
        return false;
    return result->complete && result->rank == UNKNOWN && !may_have_gpu_work(reading);
}

static bool load_trace(struct reading *reading, unsigned wants, struct error *error)
{
    const struct reading_options *options = &reading->options;
    const struct run *run = reading->result->run;
    reading->reader.options.wants = wants | window_wants(&options->window);
    if (run->missing_cycle != 0)
        reading->reader.options.wants |= WANT_MEMORY;
    do {
        trace_free(&reading->trace);
        if (!worker_reader_next(&reading->reader, &reading->trace, &reading->result->process.origin, error))
            return false;
    } while (reading->keeps_only_last && worker_reader_has_more(&reading->reader));

    /* A worker without the chosen cycle is read only to learn whether it is idle, and so needs none. */
    if (run->missing_cycle != 0) {
        run_result_copy_facts(reading->result, &reading->trace);
        reading->result->may_be_idle = !reading->trace.memory.any && may_be_idle(reading);
        runs_refuse_cycle(run, error);
        return false;
    }
    if (options->cycle_chosen && reading->trace.cycles.count > 1) {
        error_set(error, "it is an export of %zu cycles in one file, which --cycle cannot take apart",
                  reading->trace.cycles.count);
        error_advise(error, "give --cycle to export, or choose a window with --step or --from");
        return false;
    }
    if (options->counters.count > 0 && reading->trace.is_snapshot) {
        error_set(error, "it is a memory snapshot, which has no events for --counter");
        error_advise(error, "leave the option out");
        return false;
    }
    if (!device_choice_check_trace(options->devices, &reading->trace, error))
        return false;
    /* A device that the user names is shown, even if it turns out to have no events. */
    if (device_choice_names_shared(options->devices))
        trace_add_shared_device(&reading->trace);
    if (reading->reader.options.wants & WANT_MEMORY)
        completeness_check(&reading->trace);
    bool damaged = run_result_copy_facts(reading->result, &reading->trace);
    if (damaged && options->strict) {
        run_result_refuse_damage(reading->result, error);
        return false;
    }
    return true;
}

static bool resolve_window(struct reading *reading, struct error *error)
{
    const struct window_request *request = &reading->options.window;
    if (!window_resolve(&reading->trace, request, &reading->window, error))
        return false;
    struct run_result *result = reading->result;
    result->lacks = window_adjust_lacks(&reading->trace, request, reading->window, result->lacks);
    return true;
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
    if (!run_result_require_memory(reading->result, &reading->trace, error)) {
        reading->result->may_be_idle = may_be_idle(reading);
        return false;
    }
    if (!resolve_window(reading, error))
        return false;
    run_result_summarise(reading->result, &reading->trace, reading->window, reading->options.devices);
    if (!reading->result->complete && reading->options.strict) {
        run_result_refuse_damage(reading->result, error);
        return false;
    }
    return true;
}

bool reading_load_log(struct reading *reading, const struct timing_request *request, struct error *error)
{
    const struct reading_options *options = &reading->options;
    struct run_result *result = reading->result;
    struct timing_log log = {.timing = &result->timing, .request = request};
    struct log_sink sink = {.take = timing_add_entry, .context = &log};
    struct log_damage damage;
    bool was_read = logs_read(reading->reader.source, sink, &damage, &result->findings, error);
    result->complete = !damage.is_cut && !damage.lacks_last_record;
    timing_end_log(&log, &result->findings);
    if (!was_read)
        return false;

    if (window_is_requested(&options->window)) {
        error_set(error, "it is a log, which has no clock for a window");
        error_advise(error, "leave out --from, --to, --step and --within");
        return false;
    }
    if (options->strict && (damage.has_bad_lines || damage.is_cut)) {
        run_result_refuse_damage(result, error);
        return false;
    }
    return true;
}

bool reading_unload(struct reading *reading)
{
    trace_free(&reading->trace);
    bool has_loaded = reading->reader.next_file > 0;
    return has_loaded && worker_reader_has_more(&reading->reader);
}

void reading_close(struct reading *reading)
{
    trace_free(&reading->trace);
    worker_reader_close(&reading->reader);
}
