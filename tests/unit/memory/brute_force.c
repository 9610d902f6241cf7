#include "unit/memory/brute_force.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/order.h"
#include "base/unknown.h"
#include "blocks/replay.h"
#include "model/forward_passes.h"
#include "store/cursor.h"
#include "unit/memory/brute_passes.h"
#include "unit/suite.h"

#include <stdlib.h>
#include <string.h>

const char *const brute_role_names[ROLE_COUNT] = {
    [ROLE_WEIGHTS] = "weights",
    [ROLE_PERSISTENT] = "persistent",
    [ROLE_OPTIMIZER_STATE] = "optimizer state",
    [ROLE_CACHE] = "cache",
    [ROLE_GRADIENTS] = "gradients",
    [ROLE_ACTIVATIONS] = "activations",
    [ROLE_FORWARD_TEMPORARIES] = "forward temporaries",
    [ROLE_BACKWARD_TEMPORARIES] = "backward temporaries",
    [ROLE_OPTIMIZER_TEMPORARIES] = "optimizer temporaries",
};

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

struct window brute_drawn(const struct sample *sample)
{
    struct window extent = brute_extent(sample);
    int64_t from = MAXIMUM(sample->window.from, extent.from);
    int64_t to = MINIMUM(sample->window.to, extent.to);
    return (struct window){.from = from, .to = MAXIMUM(from, to)};
}

size_t brute_step_count(const struct sample *sample)
{
    size_t count = 0;
    ARRAY_EACH (span, sample->spans)
        if (span->traits & TRAIT_STEP)
            count++;
    return count;
}

double brute_place_among_steps(const struct sample *sample, int64_t time)
{
    double place = 0;
    double number = 0;
    ARRAY_EACH (span, sample->spans) {
        if (!(span->traits & TRAIT_STEP) || span->start > time)
            continue;
        int64_t duration = MAXIMUM(span->end - span->start, 1);
        int64_t elapsed = MINIMUM(time - span->start, duration);
        place = number + (double)elapsed / (double)duration;
        number++;
    }
    return place;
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

/* What is added up by role is checked here. The roles themselves have tests of their own. */
static void copy_roles(const struct sample *sample, struct brute_fate *fates)
{
    struct trace *trace = (struct trace *)&sample->trace;
    const bool is_followed[SAMPLE_DEVICE_COUNT] = {true, true, true, true, true};
    struct block_log log;
    struct error error;
    assert_true(block_log_make(trace, is_followed, sample_log_options(BY_ROLE), &log, &error));
    struct replay replay;
    replay_open(&replay, &log, (struct replay_options){.by = BY_DEFAULT});
    for (size_t i = 0; i < sample->events.count && replay_step(&replay, LATEST_TIME); i++)
        if (replay.born)
            fates[i].role = replay.born->role;
    replay_close(&replay);
    block_log_free(&log);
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
    copy_roles(sample, fates);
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

/* The forward passes have tests of their own, and are taken as they are. */
static bool runs_forward(const struct sample *sample, const struct sample_span *step, int64_t time)
{
    struct trace *trace = (struct trace *)&sample->trace;
    struct forward_passes passes;
    forward_passes_open(&passes, trace);
    struct cursor *cursor = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor)) && span->time <= time)
        forward_passes_add(&passes, trace, span);
    cursor_close(cursor);
    bool runs = false;
    ARRAY_EACH (pass, passes.list)
        if (pass->from >= step->start && pass->from <= time && time < pass->to)
            runs = true;
    forward_passes_free(&passes);
    return runs;
}

static const char *phase_of(const struct sample *sample, const struct sample_event *event)
{
    const struct sample_span *phase = innermost(sample, event->thread, event->time, TRAIT_PHASE, 0);
    if (!phase)
        phase = innermost(sample, sample->main_thread, event->time, TRAIT_PHASE, 0);
    bool is_in_node = innermost(sample, event->thread, event->time, TRAIT_BACKWARD, 0) != NULL;
    if (phase && (phase->traits & TRAIT_OPTIMIZER)) {
        if (brute_in_closure(sample, event->time))
            return is_in_node ? "(backward)" : "(forward and other)";
        if (!is_in_node && runs_forward(sample, phase, event->time))
            return "(forward and other)";
    }
    if (phase)
        return phase->name;
    if (is_in_node)
        return "(backward)";
    ARRAY_EACH (span, sample->spans)
        if (brute_is_open(span, event->thread, event->time) && (span->traits & TRAIT_WRAPPER))
            return sample_lasting_name(span);
    return "(forward and other)";
}

static char *stack_of(const struct sample *sample, const struct sample_event *event)
{
    struct buffer stack = {0};
    ARRAY_EACH (span, sample->spans) {
        if (!brute_is_open(span, event->thread, event->time) ||
            (span->traits & (TRAIT_LAUNCH | TRAIT_GENERATED_CALL)))
            continue;
        if (stack.length > 0)
            buffer_add(&stack, ";");
        for (const char *letter = sample_lasting_name(span); *letter; letter++)
            buffer_append(&stack, *letter == ';' ? "," : letter, 1);
    }
    if (stack.length == 0)
        buffer_add(&stack, "(outside any operator)");
    return buffer_text(&stack);
}

/* The nodes of a random sample have no sequence numbers, and so no forward operators. */
static const char *module_of(const struct sample *sample, const struct sample_event *event, enum role role)
{
    if (role == ROLE_OPTIMIZER_STATE || role == ROLE_OPTIMIZER_TEMPORARIES)
        return "(optimizer)";
    const struct sample_span *span =
        innermost(sample, event->thread, event->time, TRAIT_MODULE | TRAIT_BACKWARD, 0);
    if (!span)
        return "(outside any module)";
    return (span->traits & TRAIT_BACKWARD) ? "(backward)" : span->module_class;
}

char *brute_owner(const struct sample *sample, const struct brute_fate *fates, size_t event, enum grouping by)
{
    const struct sample_event *asked = &sample->events.items[event];
    if (by == BY_ROLE)
        return alloc_text(brute_role_names[fates[event].role]);
    if (by == BY_PHASE)
        return alloc_text(phase_of(sample, asked));
    if (by == BY_STACK)
        return stack_of(sample, asked);
    if (by == BY_MODULE)
        return alloc_text(module_of(sample, asked, fates[event].role));
    const struct sample_span *span = NULL;
    if (by == BY_OUTER_OP)
        span = outermost_operator(sample, asked);
    if (by == BY_FRAME) {
        span = innermost(sample, asked->thread, asked->time, TRAIT_USER_CALL, 0);
        if (span &&
            span != innermost(sample, asked->thread, asked->time, TRAIT_USER_CALL | TRAIT_BACKWARD, 0))
            return alloc_printf("%s (backward)", span->name);
    }
    if (!span)
        span = brute_operator(sample, event);
    return alloc_text(span ? span->name : "(outside any operator)");
}

char **brute_owners(const struct sample *sample, const struct brute_fate *fates, enum grouping by)
{
    char **owners = (char **)alloc_zeroed(sample->events.count + 1, sizeof *owners);
    for (size_t i = 0; i < sample->events.count; i++)
        owners[i] = brute_owner(sample, fates, i, by);
    return owners;
}

void brute_free_owners(char **owners)
{
    for (size_t i = 0; owners[i]; i++)
        free(owners[i]);
    free((void *)owners);
}

int64_t brute_held(const struct sample *sample, const struct brute_fate *fates, char *const *owners,
                   const char *owner, enum sample_device device, size_t position)
{
    int64_t held = 0;
    for (size_t i = 0; i < position; i++)
        if (brute_is_live(fates, i, device, position) && strcmp(owners[i], owner) == 0)
            held += sample->events.items[i].bytes;
    return held;
}
