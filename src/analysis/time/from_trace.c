#include "analysis/time/from_trace.h"

#include "analysis/memory/owners/stacks.h"
#include "analysis/time/phase_shares.h"
#include "base/units.h"

/* Launches are remembered for at least REMEMBERED_LAUNCHES further calls, far more than a GPU queues.
 * The GPU's clock may run behind the host's, so work whose launch is not yet seen waits a little. */
enum { REMEMBERED_LAUNCHES = 1 << 16, PATIENCE_LAUNCHES = 1 << 13, DEEPEST_RECURSION = 1000 };
#define PATIENCE_TIME SECOND

struct open_span {
    int64_t end;
    uint32_t name, row;
    struct context context;
    bool is_operator;
};

struct host_thread {
    ARRAY(struct open_span) open;
    int64_t clock; /* self time is given out up to here */
    struct claim phase;
    int64_t backward_until;
};

/* What is worked out once for each of the trace's names. */
struct name_facts {
    bool known, backward, launches_nothing;
    uint32_t number;    /* in the timing's names */
    uint32_t shape_row; /* or MAP_NONE */
    uint32_t last_section, last_row;
};

struct sweep {
    struct timing *timing;
    const struct trace *trace;
    bool kernels;
    struct wall wall;
    struct host_thread *threads;
    uint32_t main_thread, outside, before;
    struct name_facts *facts;
    struct map shapes_seen;              /* whether the pair of name and shapes was seen in the window */
    struct map launches, older_launches; /* a correlation's row, times two, plus whether it is early */
    struct cursor *gpu;
    const struct record *work;
    size_t waited;
};

/* Runtime calls that only ask or wait. Programs make them by the million. */
static bool launches_nothing(const char *name)
{
    static const char *const parts[] = {"Query", "Get", "Event", "Capturing", "Synchronize"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

static struct name_facts *facts_of(struct sweep *sweep, const struct record *span)
{
    struct name_facts *facts = &sweep->facts[span->span.name];
    if (!facts->known) {
        const char *name = span->flags & RECORD_STEP ? "ProfilerStep*" : trace_span_name(sweep->trace, span);
        *facts = (struct name_facts){true,
                                     stacks_starts_backward(name),
                                     launches_nothing(name),
                                     names_add(&sweep->timing->names, slice_of(name)),
                                     MAP_NONE,
                                     MAP_NONE,
                                     0};
    }
    return facts;
}

/* Each instant of a thread goes to the open span that started last, so none is counted twice. */
static void give_self_time(struct sweep *sweep, struct host_thread *thread, int64_t time)
{
    for (; thread->open.count; thread->open.count--) {
        const struct open_span *span = &ARRAY_LAST(thread->open);
        int64_t end = MINIMUM(span->end, time), self = wall_clip(&sweep->wall, thread->clock, end);
        sweep->timing->operators.items[span->row].self += self;
        wall_account(&sweep->wall, span->context)->cpu += self;
        thread->clock = MAXIMUM(thread->clock, end);
        if (span->end > time)
            break;
    }
    thread->clock = time;
}

static struct context context_of(struct sweep *sweep, struct host_thread *thread, const struct record *span,
                                 bool backward)
{
    struct wall *wall = &sweep->wall;
    if (span->flags & RECORD_STEP)
        return wall_claim_unnamed(wall, NULL, span);
    if (span->flags & RECORD_PHASE && thread->phase.until <= span->time)
        thread->phase = (struct claim){wall_claim_phase(wall, trace_span_name(sweep->trace, span), span,
                                                        span->thread == sweep->main_thread),
                                       span->span.end, false};
    if (backward)
        thread->backward_until = MAXIMUM(thread->backward_until, span->span.end);
    const struct claim *phase = thread->phase.until > span->time || span->flags & RECORD_PHASE
                                    ? &thread->phase
                                    : &sweep->threads[sweep->main_thread].phase;
    if (phase->until <= span->time && !(span->flags & RECORD_PHASE))
        return wall_claim_unnamed(
            wall, thread->backward_until > span->time ? &wall->backward : &wall->forward, span);
    struct context context = phase->context;
    if (wall->has_steps)
        context.early = wall_claim_unnamed(wall, NULL, span).early;
    return context;
}

static void count_shapes(struct sweep *sweep, struct name_facts *facts, const struct record *span)
{
    uint64_t key = map_pair(facts->number, span->span.shapes);
    uint32_t before = map_get(&sweep->shapes_seen, key);
    bool seen = wall_sees(&sweep->wall, span);
    if (before == MAP_NONE || seen > before)
        map_put(&sweep->shapes_seen, key, seen);
    if (!seen)
        return;
    if (facts->shape_row == MAP_NONE) {
        facts->shape_row = (uint32_t)sweep->timing->shapes.count;
        *ARRAY_PUSH(sweep->timing->shapes) = (struct shape_time){.name = facts->number};
    }
    struct shape_time *row = &sweep->timing->shapes.items[facts->shape_row];
    row->shapes += before != true;
    *(before == MAP_NONE ? &row->first_calls : &row->steady_calls) += 1;
    *(before == MAP_NONE ? &row->first : &row->steady) += wall_clip(&sweep->wall, span->time, span->span.end);
}

/* Where the span's own total starts: what an open call of the same name covers is already counted. */
static int64_t uncounted_from(const struct host_thread *thread, uint32_t name, int64_t start)
{
    for (size_t i = thread->open.count; i > 0 && thread->open.count - i < DEEPEST_RECURSION; i--)
        if (thread->open.items[i - 1].name == name)
            start = MAXIMUM(start, thread->open.items[i - 1].end);
    return start;
}

static void take_span(struct sweep *sweep, const struct record *span, bool is_operator)
{
    struct host_thread *thread = &sweep->threads[span->thread];
    struct name_facts *facts = facts_of(sweep, span);
    give_self_time(sweep, thread, span->time);
    struct context context = context_of(sweep, thread, span, facts->backward);
    wall_cover_host(&sweep->wall, context, span);
    if (facts->last_section != context.section) {
        facts->last_section = context.section;
        facts->last_row = timing_operator(sweep->timing, context.section, facts->number, false);
    }
    struct operator_time *row = &sweep->timing->operators.items[facts->last_row];
    row->count += wall_sees(&sweep->wall, span);
    row->total += wall_clip(&sweep->wall, uncounted_from(thread, facts->number, span->time), span->span.end);
    if (is_operator && span->span.shapes != NAME_NONE)
        count_shapes(sweep, facts, span);
    *ARRAY_PUSH(thread->open) =
        (struct open_span){span->span.end, facts->number, facts->last_row, context, is_operator};
}

static void take_launch(struct sweep *sweep, const struct record *launch)
{
    if (launch->span.correlation == UNKNOWN || facts_of(sweep, launch)->launches_nothing)
        return;
    map_prefetch(&sweep->launches, (uint64_t)launch->span.correlation);
    struct host_thread *thread = &sweep->threads[launch->thread];
    give_self_time(sweep, thread, launch->time);
    uint32_t name = sweep->outside;
    ARRAY_EACH (span, thread->open)
        if (span->is_operator && span->end > launch->time)
            name = span->name;
    struct record instant = *launch; /* the call's own time is no operator's, and claims no phase */
    instant.span.end = instant.time;
    struct context context = context_of(sweep, thread, &instant, false);
    if (sweep->launches.count >= REMEMBERED_LAUNCHES) {
        map_free(&sweep->older_launches);
        sweep->older_launches = sweep->launches;
        sweep->launches = (struct map){0};
    }
    map_put(&sweep->launches, (uint64_t)launch->span.correlation,
            2 * timing_operator(sweep->timing, context.section, name, true) + context.early);
    sweep->waited++;
}

static void take_work(struct sweep *sweep, const struct record *work, uint32_t launch)
{
    struct timing *timing = sweep->timing;
    struct context context = wall_claim_unnamed(&sweep->wall, NULL, work);
    uint32_t row =
        launch == MAP_NONE ? timing_operator(timing, SECTION_ALL, sweep->before, true) : launch / 2;
    if (launch != MAP_NONE)
        context = (struct context){timing->operators.items[row].section, launch % 2};
    if (sweep->kernels)
        row = timing_operator(timing, context.section, facts_of(sweep, work)->number, true);
    struct operator_time *time = &timing->operators.items[row];
    time->count += wall_sees(&sweep->wall, work);
    time->self = time->total += wall_clip(&sweep->wall, work->time, work->span.end);
    wall_cover_gpu(&sweep->wall, context, work);
}

static void take_work_before(struct sweep *sweep, int64_t time)
{
    for (; sweep->work && sweep->work->time < time; sweep->work = cursor_next(sweep->gpu)) {
        uint64_t correlation = (uint64_t)sweep->work->span.correlation;
        uint32_t launch = map_get(&sweep->launches, correlation);
        if (launch == MAP_NONE)
            launch = map_get(&sweep->older_launches, correlation);
        if (launch == MAP_NONE && time < sweep->work->time + PATIENCE_TIME &&
            sweep->waited < PATIENCE_LAUNCHES)
            return;
        if (launch != MAP_NONE)
            sweep->waited = 0;
        take_work(sweep, sweep->work, launch);
    }
    sweep->waited = 0;
}

void timing_from_trace(struct timing *timing, struct trace *trace, struct window window,
                       const struct timing_request *request)
{
    struct sweep sweep = {.timing = timing,
                          .trace = trace,
                          .kernels = request->kernels,
                          .main_thread = trace_main_thread(trace)};
    size_t threads = names_count(&trace->threads);
    wall_open(&sweep.wall, timing, trace, window);
    sweep.threads = alloc_zeroed(threads, sizeof *sweep.threads);
    for (size_t i = 0; i < threads; i++)
        sweep.threads[i].phase.until = sweep.threads[i].backward_until = -LATEST_TIME;
    sweep.facts = alloc_zeroed(names_count(&trace->names), sizeof *sweep.facts);
    sweep.outside = names_add(&timing->names, slice_of(OUTSIDE_OPERATORS));
    sweep.before = names_add(&timing->names, slice_of("(launched before the trace)"));
    sweep.gpu = trace_open_gpu_spans(trace);
    sweep.work = cursor_next(sweep.gpu);

    struct cursor *host = trace_open_host_spans(trace);
    for (const struct record *span; (span = cursor_next(host));) {
        bool is_operator = trace_is_operator(trace, span);
        take_work_before(&sweep, span->time);
        if (span->kind == RECORD_LAUNCH)
            take_launch(&sweep, span);
        else if (is_operator || span->flags & (RECORD_STEP | RECORD_PHASE))
            take_span(&sweep, span, is_operator);
    }
    cursor_close(host);
    take_work_before(&sweep, INT64_MAX);
    for (size_t i = 0; i < threads; i++) {
        give_self_time(&sweep, &sweep.threads[i], LATEST_TIME);
        free(sweep.threads[i].open.items);
    }
    wall_close(&sweep.wall, trace->has.gpu_work);
    cursor_close(sweep.gpu);
    free(sweep.threads);
    free(sweep.facts);
    map_free(&sweep.shapes_seen);
    map_free(&sweep.launches);
    map_free(&sweep.older_launches);
}
