#include "model/trace.h"

#include "base/decimal.h"
#include "model/pytorch.h"
#include <stdlib.h>

bool trace_check(const struct trace *trace, struct error *error)
{
    if (!store_check(&trace->memory_events, error))
        return false;
    if (!store_check(&trace->host_spans, error))
        return false;
    if (!store_check(&trace->loop_spans, error))
        return false;
    return store_check(&trace->gpu_spans, error);
}

void trace_free(struct trace *trace)
{
    names_free(&trace->names);
    names_free(&trace->shapes);
    names_free(&trace->threads);
    names_free(&trace->processes);
    names_free(&trace->listed_counters);
    findings_free(&trace->notes);
    free(trace->stacks.frames.items);
    free(trace->stacks.list.items);
    names_free(&trace->stacks.packages);
    free(trace->older.blocks.items);
    free(trace->older.segments.items);
    free(trace->allocator.pools.items);
    free(trace->allocator.failed_requests.items);
    free(trace->host);
    free(trace->cycles.items);
    free(trace->restarts.items);
    free(trace->stale_frees.items);
    free(trace->devices.items);
    free(trace->steps.items);
    store_free(&trace->memory_events);
    store_free(&trace->host_spans);
    store_free(&trace->gpu_spans);
    store_free(&trace->loop_spans);
    damage_free(&trace->damage);
    if (trace->extras)
        trace->extras->release(trace->extras);
    *trace = (struct trace){0};
}

struct cursor *trace_open_memory_events(struct trace *trace)
{
    return store_open_cursor(&trace->memory_events);
}

struct cursor *trace_open_host_spans(struct trace *trace)
{
    return store_open_cursor(&trace->host_spans);
}

struct cursor *trace_open_gpu_spans(struct trace *trace)
{
    return store_open_cursor(&trace->gpu_spans);
}

struct cursor *trace_open_loop_spans(struct trace *trace)
{
    return store_open_cursor(&trace->loop_spans);
}

void trace_add_shared_device(struct trace *trace)
{
    if (!trace->has.shared) {
        struct device shared = {.key = {.type = DEVICE_TYPE_SHARED}, .capacity = UNKNOWN, .room = UNKNOWN};
        device_write_name(shared.key, shared.name, sizeof shared.name);
        trace->has.shared = true;
        trace->shared_device = (uint16_t)trace->devices.count;
        *ARRAY_PUSH(trace->devices) = shared;
    }
    /* Its events are among the CPU's, and have addresses if those do. */
    const struct device *cpu = trace_find_cpu(trace);
    if (cpu)
        trace->devices.items[trace->shared_device].addressed = cpu->addressed;
}

const struct device *trace_find_cpu(const struct trace *trace)
{
    ARRAY_EACH (device, trace->devices)
        if (device_is_cpu(device->key))
            return device;
    return NULL;
}

bool trace_has_gpu_memory(const struct trace *trace)
{
    ARRAY_EACH (device, trace->devices)
        if (device_is_accelerator(device->key) && device_has_records(device))
            return true;
    return false;
}

int64_t trace_step_number(const struct trace *trace, const struct record *step)
{
    const char *mark = strrchr(trace_span_name(trace, step), '#');
    int64_t number;
    if (!mark || !decimal_integer(slice_of(mark + 1), &number))
        return UNKNOWN;
    return number;
}

int64_t trace_cycle_number(const struct trace *trace, int64_t time)
{
    if (trace->cycles.count < 2)
        return UNKNOWN;
    return trace->cycles.items[cycles_find(&trace->cycles, time)].number;
}

int64_t trace_origin(const struct trace *trace)
{
    return trace->memory.any ? trace->memory.start : trace->work.start;
}

uint32_t trace_main_thread(const struct trace *trace)
{
    return trace->main_thread;
}

bool trace_require_clock(const struct trace *trace, const char *option, struct error *error)
{
    if (!trace->has.no_clock)
        return true;
    error_set(error, "it has no times, which %s needs", option);
    error_advise(error, "leave that out, or record a history with PyTorch 2.2 or later");
    return false;
}

bool trace_require_blocks(const struct trace *trace, const char *need, struct error *error)
{
    if (!trace->has.counters)
        return true;
    error_set(error, "its memory is a counter, which gives levels but not the single blocks that %s", need);
    error_advise(error, "`tracepeak plot --mark PATTERN` shows which spans ran as it rose");
    return false;
}

struct thread_name trace_thread_name(const struct trace *trace, uint32_t thread)
{
    return thread_key_split(names_slice(&trace->threads, thread));
}

struct slice trace_process(const struct trace *trace)
{
    if (names_count(&trace->processes) > 0)
        return names_slice(&trace->processes, 0);
    if (names_count(&trace->threads) > 0)
        return trace_thread_name(trace, trace->main_thread).process;
    return slice_of("");
}

uint32_t *trace_find_processes(const struct trace *trace)
{
    uint32_t *processes = alloc_zeroed(names_count(&trace->threads), sizeof *processes);
    for (uint32_t i = 0; i < names_count(&trace->threads) && names_count(&trace->processes) > 1; i++) {
        struct slice name = trace_thread_name(trace, i).process;
        /* An event that names no process must not be lost, so it goes with the first. */
        processes[i] = name.length == 0 ? 0 : names_find(&trace->processes, name);
    }
    return processes;
}

bool trace_is_operator(const struct trace *trace, const struct record *span)
{
    if (span->flags & RECORD_STEP)
        return false;
    if (span->kind == RECORD_OTHER)
        return !trace->marks_operators;
    return span->kind == RECORD_OPERATOR;
}

bool trace_is_backward(const struct trace *trace, const struct record *span)
{
    return (span->flags & RECORD_BACKWARD) || pytorch_finishes_backward(trace_span_name(trace, span));
}

bool trace_is_complete(const struct trace *trace)
{
    return !trace->damage.incomplete;
}

bool trace_describe_damage(const struct trace *trace, finding_list *findings)
{
    ARRAY_EACH (warning, trace->damage.warnings)
        findings_add_copy(findings, NULL, warning);
    return trace->damage.faulty;
}
