#include "unit/analysis/memory/brute_force.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/order.h"
#include "base/unknown.h"

#include <stdlib.h>

size_t brute_position(const struct sample *sample, int64_t time)
{
    size_t position = 0;
    ARRAY_EACH (event, sample->events)
        if (event->time < time)
            position++;
    return position;
}

struct window brute_extent(const struct sample *sample)
{
    struct window extent = {.from = INT64_MAX, .to = INT64_MIN};
    ARRAY_EACH (event, sample->events) {
        if (event->failed)
            continue;
        extent.from = MINIMUM(extent.from, event->time);
        extent.to = event->time;
    }
    if (extent.from <= extent.to)
        return extent;
    bool seen[SAMPLE_DEVICE_COUNT] = {false};
    ARRAY_EACH (event, sample->events) {
        if (seen[event->device])
            continue;
        seen[event->device] = true;
        extent.from = MINIMUM(extent.from, event->time);
        extent.to = event->time;
    }
    return extent;
}

int64_t brute_origin(const struct sample *sample)
{
    return brute_extent(sample).from;
}

bool brute_has_totals(const struct sample *sample, enum sample_device device)
{
    ARRAY_EACH (event, sample->events)
        if (event->device == device && event->total != UNKNOWN)
            return true;
    return false;
}

bool brute_has_addresses(const struct sample *sample, enum sample_device device)
{
    if (device == SAMPLE_SHARED)
        device = SAMPLE_CPU;
    ARRAY_EACH (event, sample->events)
        if (event->device == device && event->address != 0)
            return true;
    return false;
}

static int64_t baseline(const struct sample *sample, enum sample_device device)
{
    if (!brute_has_totals(sample, device))
        return 0;
    bool only_failures = true;
    ARRAY_EACH (event, sample->events) {
        if (event->device != device || event->failed)
            continue;
        only_failures = false;
        if (device != SAMPLE_CPU || event->total != 0)
            return MAXIMUM(event->total - event->bytes, 0);
    }
    ARRAY_EACH (event, sample->events)
        if (only_failures && event->device == device)
            return event->total;
    return 0;
}

static enum sample_device device_at(const struct sample_event *event, int64_t cpu_level)
{
    bool empties_cpu = cpu_level == -event->bytes;
    if (event->device == SAMPLE_CPU && !event->failed && event->total == 0 && !empties_cpu)
        return SAMPLE_SHARED;
    return event->device;
}

int64_t brute_level(const struct sample *sample, enum sample_device device, size_t position)
{
    int64_t levels[SAMPLE_DEVICE_COUNT] = {[SAMPLE_CPU] = baseline(sample, SAMPLE_CPU)};
    levels[device] = baseline(sample, device);
    for (size_t i = 0; i < position; i++) {
        const struct sample_event *event = &sample->events.items[i];
        if (event->failed)
            continue;
        enum sample_device moved = device_at(event, levels[SAMPLE_CPU]);
        if (event->total == UNKNOWN || moved == SAMPLE_SHARED)
            levels[moved] += event->bytes;
        else
            levels[moved] = event->total;
    }
    return levels[device];
}

enum sample_device brute_device(const struct sample *sample, size_t event)
{
    return device_at(&sample->events.items[event], brute_level(sample, SAMPLE_CPU, event));
}

bool brute_moves(const struct sample *sample, size_t event, enum sample_device device)
{
    return !sample->events.items[event].failed && brute_device(sample, event) == device;
}

int64_t brute_reserved(const struct sample *sample, enum sample_device device, size_t position)
{
    if (device == SAMPLE_SHARED)
        return UNKNOWN;
    for (size_t i = position; i > 0; i--) {
        const struct sample_event *event = &sample->events.items[i - 1];
        if (event->reserved != UNKNOWN && brute_moves(sample, i - 1, device))
            return event->reserved;
    }
    return UNKNOWN;
}

size_t brute_peak_position(const struct sample *sample, enum sample_device device, size_t first, size_t last)
{
    size_t peak = first;
    for (size_t position = first; position <= last; position++)
        if (brute_level(sample, device, position) > brute_level(sample, device, peak))
            peak = position;
    return peak;
}

static bool would_end(const struct sample *sample, const struct sample_event *later,
                      const struct sample_event *allocation)
{
    if (brute_has_addresses(sample, later->device))
        return later->address == allocation->address;
    return later->bytes == -allocation->bytes;
}

static size_t latest_block_ended_by(const struct sample *sample, const struct brute_fate *fates, size_t event)
{
    const struct sample_event *later = &sample->events.items[event];
    size_t latest = BRUTE_NO_EVENT;
    for (size_t i = 0; i < event; i++)
        if (brute_is_live(fates, i, fates[event].device, event) &&
            would_end(sample, later, &sample->events.items[i]))
            latest = i;
    return latest;
}

struct brute_fate *brute_fates(const struct sample *sample)
{
    struct brute_fate *fates = alloc_zeroed(sample->events.count, sizeof *fates);
    for (size_t i = 0; i < sample->events.count; i++) {
        const struct sample_event *event = &sample->events.items[i];
        fates[i] = (struct brute_fate){
            .device = brute_device(sample, i), .ends = BRUTE_NO_EVENT, .ended_by = BRUTE_NO_EVENT};
        bool lacks_its_address = event->address == 0 && brute_has_addresses(sample, event->device);
        if (event->failed || lacks_its_address)
            continue;
        size_t ended = latest_block_ended_by(sample, fates, i);
        if (ended != BRUTE_NO_EVENT)
            fates[ended].ended_by = i;
        fates[i].ends = ended;
        fates[i].allocates = event->bytes > 0;
        fates[i].frees_older = event->bytes < 0 && ended == BRUTE_NO_EVENT;
    }
    return fates;
}

bool brute_is_live(const struct brute_fate *fates, size_t event, enum sample_device device, size_t position)
{
    if (fates[event].device != device || !fates[event].allocates)
        return false;
    return event < position && position <= fates[event].ended_by;
}

int64_t brute_older(const struct sample *sample, const struct brute_fate *fates, enum sample_device device,
                    size_t position)
{
    int64_t older = baseline(sample, device);
    for (size_t i = 0; i < position; i++)
        if (fates[i].device == device && fates[i].frees_older)
            older += sample->events.items[i].bytes;
    if (brute_has_totals(sample, device))
        return MAXIMUM(older, 0);
    return older;
}

bool brute_is_open(const struct sample_span *span, uint32_t thread, int64_t time)
{
    return span->thread == thread && span->start <= time && time < span->end;
}

/* The innermost open span that has the trait `wanted` and not the trait `unwanted`, or NULL. */
static const struct sample_span *innermost(const struct sample *sample, uint32_t thread, int64_t time,
                                           unsigned wanted, unsigned unwanted)
{
    const struct sample_span *found = NULL;
    ARRAY_EACH (span, sample->spans)
        if (brute_is_open(span, thread, time) && (span->traits & wanted) && !(span->traits & unwanted))
            found = span;
    return found;
}

static const struct sample_span *outermost_operator(const struct sample *sample,
                                                    const struct sample_event *event)
{
    ARRAY_EACH (span, sample->spans)
        if (brute_is_open(span, event->thread, event->time) && (span->traits & TRAIT_OPERATOR))
            return span;
    return NULL;
}

const struct sample_span *brute_operator(const struct sample *sample, size_t event)
{
    const struct sample_event *asked = &sample->events.items[event];
    const struct sample_span *span =
        innermost(sample, asked->thread, asked->time, TRAIT_OPERATOR, TRAIT_HELPER);
    return span ? span : outermost_operator(sample, asked);
}

static const char *phase_of(const struct sample *sample, const struct sample_event *event)
{
    const struct sample_span *own = innermost(sample, event->thread, event->time, TRAIT_PHASE, 0);
    if (own)
        return own->name;
    const struct sample_span *on_main = innermost(sample, sample->main_thread, event->time, TRAIT_PHASE, 0);
    if (on_main)
        return on_main->name;
    if (innermost(sample, event->thread, event->time, TRAIT_BACKWARD, 0))
        return "(backward)";
    return "(forward and other)";
}

static char *stack_of(const struct sample *sample, const struct sample_event *event)
{
    struct buffer stack = {0};
    ARRAY_EACH (span, sample->spans) {
        if (!brute_is_open(span, event->thread, event->time) || (span->traits & TRAIT_LAUNCH))
            continue;
        if (stack.length > 0)
            buffer_add(&stack, ";");
        for (const char *letter = span->name; *letter; letter++)
            buffer_append(&stack, *letter == ';' ? "," : letter, 1);
    }
    if (stack.length == 0)
        buffer_add(&stack, "(outside any operator)");
    return buffer_text(&stack);
}

char *brute_owner(const struct sample *sample, size_t event, enum grouping by)
{
    const struct sample_event *asked = &sample->events.items[event];
    if (by == BY_PHASE)
        return alloc_text(phase_of(sample, asked));
    if (by == BY_STACK)
        return stack_of(sample, asked);
    if (by == BY_MODULE) {
        const struct sample_span *module = innermost(sample, asked->thread, asked->time, TRAIT_MODULE, 0);
        return alloc_text(module ? module->module_class : "(outside any module)");
    }
    const struct sample_span *span = NULL;
    if (by == BY_OUTER_OP)
        span = outermost_operator(sample, asked);
    if (by == BY_FRAME)
        span = innermost(sample, asked->thread, asked->time, TRAIT_USER_CALL, 0);
    if (!span)
        span = brute_operator(sample, event);
    return alloc_text(span ? span->name : "(outside any operator)");
}
