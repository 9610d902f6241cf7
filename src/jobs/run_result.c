#include "jobs/run_result.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/order.h"
#include "base/short_list.h"
#include "base/units.h"
#include "base/unknown.h"
#include "jobs/operands.h"
#include "model/device_choice.h"
#include "model/optimizer_steps.h"

#include <stdlib.h>

struct run_result run_result_unread(const struct experiment *experiment, const struct run *run)
{
    return (struct run_result){
        .experiment = experiment,
        .run = run,
        .state = RUN_UNREAD,
        .rank = UNKNOWN,
        .world_size = UNKNOWN,
        .cycle_count = 1,
    };
}

const char *run_result_source(const struct run_result *result)
{
    if (result->source)
        return result->source;
    if (operands_is_standard_input(result->run->path))
        return "standard input";
    return result->run->path;
}

void run_result_set_failure(struct run_result *result, const struct error *error)
{
    if (!result->failure)
        result->failure = alloc_zeroed(1, sizeof *result->failure);
    *result->failure = *error;
}

void run_result_fail(struct run_result *result, const struct error *error)
{
    run_result_set_failure(result, error);
    if (error->foreign && result->run->found_by_search)
        result->state = RUN_PASSED_OVER;
    else
        result->state = RUN_FAILED;
}

static void copy_process_facts(struct process_facts *process, const struct trace *trace)
{
    struct slice id = trace_process(trace);
    process->id = alloc_printf("%.*s", (int)id.length, id.data);
    if (trace->host)
        process->host = alloc_text(trace->host);
    struct extent time = trace->memory;
    extent_merge(&time, trace->work);
    process->time = extent_shifted(time, trace->clock_base);
}

bool run_result_copy_facts(struct run_result *result, const struct trace *trace)
{
    copy_process_facts(&result->process, trace);
    result->world_size = trace->world_size;
    result->cycle_count = (int64_t)MAXIMUM(trace->cycles.count, 1);
    result->complete = trace_is_complete(trace);
    result->is_from_record = trace->producer == PRODUCER_RECORD;
    result->recorded_steps = trace->lacks & LACK_REST ? 0 : trace->recorded_steps;
    result->uses_accelerator = trace_has_gpu_memory(trace);
    result->sees_only_accelerators = trace->is_snapshot;
    result->has_counters = trace->has.counters;
    result->lacks = trace->lacks;
    result->lacks_clock = trace->has.no_clock;
    result->rank = trace->rank;
    result->event_count = trace->event_count;
    bool is_faulty = trace_describe_damage(trace, &result->findings);
    ARRAY_EACH (note, trace->notes)
        findings_add_copy(&result->findings, NULL, note);
    return is_faulty;
}

void run_result_refuse_damage(const struct run_result *result, struct error *error)
{
    error_set(error, "refused by --strict: %s", result->findings.items[0].cause);
    error_advise(error, "without --strict the rest is used");
}

static const char *advice_on_recording(enum producer producer)
{
    switch (producer) {
    case PRODUCER_RECORD:
    case PRODUCER_PYTORCH_WITH_MEMORY:
        return "memory profiling was on, so nothing was allocated, as in a replayed CUDA graph, or the "
               "allocator was cudaMallocAsync: record the graph's capture, or take a memory snapshot";
    case PRODUCER_PYTORCH:
        return "record with profile(profile_memory=True), or try `tracepeak time`";
    case PRODUCER_OTHER:
        break;
    }
    return "turn on its producer's memory counters, name a figure in its events with --counter NAME:KEY, or "
           "try `tracepeak time`";
}

static void advise_on_memory(const struct trace *trace, struct error *error)
{
    struct short_list names = {.most = 12};
    short_list_add_words(&names, &trace->listed_counters);
    /* Nothing tells whose an empty trace is, and most are PyTorch's. */
    if (trace->event_count == 0 && trace->producer == PRODUCER_OTHER)
        error_advise(error, "%s", advice_on_recording(PRODUCER_PYTORCH));
    else if (names.count == 0)
        error_advise(error, "%s", advice_on_recording(trace->producer));
    else if (trace->producer == PRODUCER_OTHER)
        error_advise(error, "if one of its counters is bytes, choose it with --counter: %s",
                     short_list_finish(&names));
    else
        error_advise(error, "%s; --counter can read %s", advice_on_recording(trace->producer),
                     short_list_finish(&names));
    short_list_free(&names);
}

bool run_result_require_memory(const struct run_result *result, const struct trace *trace,
                               struct error *error)
{
    if (trace->memory.any)
        return true;
    if (result->complete) {
        error_set(error, "it has no memory events among its %s",
                  units_amount(result->event_count, "event").text);
        advise_on_memory(trace, error);
    } else {
        /* The memory events may have been in the part that was lost, which the first finding tells of. */
        error_set(error, "it has no usable memory events: %s", result->findings.items[0].cause);
        error_advise(error, "copy or record it again");
    }
    return false;
}

static void note_lack_of_devices(struct run_result *result, const struct trace *trace,
                                 const char *device_choice)
{
    struct short_list names = {.most = 20};
    ARRAY_EACH (device, trace->devices)
        if (!device_is_shared(device->key))
            short_list_add_word(&names, device->name);
    struct error error;
    error_set(&error, "no device matches --device %s", device_choice);
    error_advise(&error, "its devices are: %s", short_list_finish(&names));
    short_list_free(&names);

    result->lacks_devices = true;
    run_result_set_failure(result, &error);
}

/* A cycle without memory events must not stand in for one that has them, so it is not counted. */
static void discount_cycles_without_memory(struct run_result *result, const struct trace *trace)
{
    struct short_list numbers = {.most = 8};
    ARRAY_EACH (cycle, trace->cycles)
        if (cycle->lacks_memory)
            short_list_add(&numbers, units_count(cycle->number).text);
    if (numbers.count > 0) {
        result->cycle_count = MAXIMUM(result->cycle_count - (int64_t)numbers.count, 1);
        findings_add(&result->findings, SEVERITY_WARNING, "there are no memory events in cycle %s",
                     short_list_finish(&numbers));
        findings_advise(&result->findings, "only the other cycles count");
    }
    short_list_free(&numbers);
}

static void report_lost_peak(struct run_result *result, struct trace *trace,
                             const struct device_summary *device)
{
    char *cause = alloc_printf("a total of %s shows %s, which none of its events reaches", device->name,
                               units_bytes(device->highest_total).text);
    damage_add(&trace->damage, DAMAGE_LOSES_MEMORY, cause,
               "the events of the peak were lost, or were on a thread that was not profiled, so record it "
               "again or take a memory snapshot");
    free(cause);
    findings_add_copy(&result->findings, NULL, &ARRAY_LAST(trace->damage.warnings));
    result->complete = false;
}

void run_result_summarise(struct run_result *result, struct trace *trace, struct window window,
                          const char *device_choice)
{
    summary_measure(trace, window, device_choice, &result->summary);
    ARRAY_EACH (device, result->summary.devices) {
        if (summary_lacks_peak(device))
            report_lost_peak(result, trace, device);
        if (summary_lacks_totals(device))
            result->lacks |= result->uses_accelerator ? LACK_GPU_TOTALS : LACK_CPU_TOTALS;
    }
    summary_describe(&result->summary, &result->findings);
    discount_cycles_without_memory(result, trace);
    if (result->summary.devices.count == 0)
        note_lack_of_devices(result, trace, device_choice);

    bool has_gpu_work = trace->has.gpu_work || trace->has.unassigned_gpu_work;
    if (has_gpu_work && !result->uses_accelerator && !trace->has.counters)
        result->lacks |= LACK_GPU_MEMORY;
    if (!device_choice_includes_gpus(device_choice))
        result->lacks &= ~(unsigned)LACK_GPU_MEMORY;
    /* If the GPU's memory was not recorded, that is the true reason why --device has found nothing. */
    if (result->lacks_devices && (result->lacks & LACK_GPU_MEMORY)) {
        finding_list reason = {0};
        lacks_describe(LACK_GPU_MEMORY, SEVERITY_ERROR, NULL, &reason);
        error_set(result->failure, "%s", reason.items[0].cause);
        error_advise(result->failure, "%s", reason.items[0].remedy);
        findings_free(&reason);
    }
}

static bool may_be_first_step(struct trace *trace)
{
    struct optimizer_steps steps = optimizer_steps_find(trace);
    free(steps.list.items);
    return steps.may_be_first;
}

bool run_result_look_at_blocks(struct run_result *result, struct trace *trace, const struct block_log *log,
                               bool asks_about_next_step, struct error *error)
{
    bool uses_gpu = result->uses_accelerator || trace->has.gpu_work || (trace->lacks & LACK_GPU_MEMORY);
    /* A window cannot show whether the weights are there, so its export says what its source showed. */
    bool is_on_cpu =
        !uses_gpu && !(trace->lacks & LACK_REST) && summary_find_slot(&result->summary, SLOT_OF_CPU);
    bool predicts = asks_about_next_step && may_be_first_step(trace);
    if (!is_on_cpu && !predicts)
        return true;

    struct block_log own_log = {0};
    if (!log) {
        struct error checked_below;
        summary_log_blocks(&result->summary, trace, (struct log_options){.detail = LOG_ONLY_ROLES}, &own_log,
                           &checked_below);
        log = &own_log;
    }
    if (is_on_cpu && log->roles.weights == WEIGHTS_ABSENT)
        result->lacks |= LACK_WEIGHTS;
    if (is_on_cpu && log->roles.weights == WEIGHTS_UNCLEAR)
        result->lacks |= LACK_SIGN_OF_WEIGHTS;
    if (predicts)
        ARRAY_EACH (device, result->summary.devices)
            device->next_step_adds = log->roles.next_step_adds[device->number];
    /* A log that ends early leaves the weights unclear, which the user is told. No prediction may rest on it.
     */
    bool is_sound = !predicts || block_log_check(log, error);
    block_log_free(&own_log);
    return is_sound;
}

bool run_result_keep_reserved(struct run_result *result, const struct trace *trace, struct error *error)
{
    summary_keep_reserved(&result->summary, trace);
    if (result->lacks_devices || result->summary.devices.count > 0)
        return true;
    error_set(error, "none of the chosen devices reports Total Reserved, as the CPU never does");
    error_advise(error, "leave out --reserved");
    return false;
}

struct window run_result_around_peak(const struct run_result *result, const struct trace *trace,
                                     struct window window, int64_t reach)
{
    int64_t peak = trace_origin(trace) + summary_leader(&result->summary)->peak_time;
    return (struct window){.from = MAXIMUM(window.from, peak - reach),
                           .to = MINIMUM(window.to, peak + reach)};
}

void page_data_free(struct page_data *data)
{
    buffer_free(&data->json);
    functions_free(&data->functions);
    names_free(&data->owners);
    free(data->owner_texts.items);
    *data = (struct page_data){0};
}

void run_result_free(struct run_result *result)
{
    free(result->export_path);
    page_data_free(&result->page_data);
    timing_free(&result->timing);
    profile_free(&result->profile);
    ARRAY_EACH (device, result->recorded)
        recorded_free(device);
    free(result->recorded.items);
    step_history_free(&result->history);
    run_explanation_free(&result->explanation);
    curves_free(&result->curves);
    summary_free(&result->summary);
    free(result->process.id);
    free(result->process.host);
    free(result->worker);
    free(result->source);
    findings_free(&result->findings);
    free(result->failure);
    free(result->label);
}
