#include "analysis/memory/owners/explain.h"

#include "analysis/memory/owners/blocks.h"

struct subject {
    const struct device_summary *summary; /* NULL if the device is not asked about */
    struct explanation *explanation;
    struct blocks blocks;
    bool stopped;
};

/* A question to the stacks: whose is this block, or without one, who caused the moment? */
struct probe {
    int64_t time;
    const struct block *block;
    struct subject *subject;
};

typedef ARRAY(struct probe) probe_list;

/* Returns whether the subject's moment has come. */
static bool follow(struct subject *subject, const struct change *change, uint64_t position,
                   enum moment_kind kind, struct window window)
{
    struct explanation *explanation = subject->explanation;
    if (kind == AT_PEAK && position > subject->summary->peak_position)
        return true;
    blocks_apply(&subject->blocks, change, 0);
    explanation->level = change->after;
    bool caused =
        kind == AT_PEAK
            ? position == subject->summary->peak_position && summary_rise(subject->summary) > 0
            : kind == AT_FAILURE && change->kind == CHANGE_FAILED && change->event.time >= window.from;
    if (caused) {
        explanation->cause = change->event;
        explanation->found = true;
    }
    return caused;
}

static void find_live_blocks(struct trace *trace, struct window window, struct moment at,
                             struct subject *subjects, size_t waiting)
{
    int64_t origin = trace_origin(trace), until = at.kind == AT_TIME ? origin + at.time : window.to;
    struct levels levels;
    levels_open(&levels, trace);
    for (struct change change; waiting && levels_step(&levels, until, &change);) {
        struct subject *subject = &subjects[change.event.device];
        if (subject->summary && !subject->stopped) {
            subject->stopped = follow(subject, &change, levels.applied, at.kind, window);
            waiting -= subject->stopped;
        }
    }
    levels_close(&levels);
    for (struct subject *subject = subjects; subject < subjects + trace->devices.count; subject++) {
        if (!subject->summary)
            continue;
        struct explanation *explanation = subject->explanation;
        explanation->found |= at.kind != AT_FAILURE;
        explanation->time = at.kind == AT_PEAK      ? subject->summary->peak_time
                            : at.kind == AT_TIME    ? at.time
                            : at.kind == AT_FAILURE ? explanation->cause.time - origin
                                                    : MINIMUM(window.to, trace->memory.end) - origin;
    }
}

static int compare_probes(const void *a, const void *b)
{
    return ORDER(((const struct probe *)a)->time, ((const struct probe *)b)->time);
}

static void name_cause(struct stacks *stacks, struct explanation *explanation)
{
    const struct record *cause = &explanation->cause;
    const struct trace *trace = stacks->trace;
    explanation->phase =
        names_add(&explanation->texts, stacks_owner(stacks, cause->thread, cause->time, BY_PHASE));
    const record_list *spans = stacks_at(stacks, cause->thread, cause->time);
    ARRAY_EACH (span, *spans) {
        struct slice name = names_slice(&trace->names, span->span.name);
        if (span->kind != RECORD_FRAME || stacks_is_own_frame(trace, span) || slice_starts(name, "nn.Module"))
            *ARRAY_PUSH(explanation->stack) = names_add(&explanation->texts, name);
    }
}

static void count_block(struct owners *owners, struct slice name, const struct block *block)
{
    struct owner *row = owners_row(owners, name);
    row->bytes += block->size;
    row->blocks++;
}

static void name_block(struct stacks *stacks, const struct explain_request *request,
                       const struct block *block, struct explanation *explanation)
{
    struct slice op = stacks_owner(stacks, block->thread, block->time, BY_OP);
    struct slice owner = stacks_owner(stacks, block->thread, block->time, request->by);
    count_block(&explanation->operators, op, block);
    count_block(&explanation->owners, owner, block);
    if (!request->list_blocks)
        return;
    struct listed_block listed = {block->size, block->time - trace_origin(stacks->trace), block->address,
                                  .shapes = NAME_NONE};
    listed.owner = names_add(&explanation->texts, owner);
    listed.op = names_add(&explanation->texts, op);
    const struct record *span = stacks_operator(stacks->trace, stacks_at(stacks, block->thread, block->time));
    if (span && span->span.shapes != NAME_NONE)
        listed.shapes =
            names_add(&explanation->texts, names_slice(&stacks->trace->shapes, span->span.shapes));
    *ARRAY_PUSH(explanation->blocks) = listed;
}

static void answer_probes(struct trace *trace, const struct explain_request *request, probe_list *probes)
{
    const record_list *within = request->allocated_in;
    size_t entered = 0;
    int64_t covered_until = -LATEST_TIME;
    struct stacks stacks;
    stacks_open(&stacks, trace);
    ARRAY_SORT(*probes, compare_probes);
    ARRAY_EACH (probe, *probes) {
        for (; within && entered < within->count && within->items[entered].time <= probe->time; entered++)
            covered_until = MAXIMUM(covered_until, within->items[entered].span.end);
        if (!probe->block)
            name_cause(&stacks, probe->subject->explanation);
        else if (!within || probe->time < covered_until)
            name_block(&stacks, request, probe->block, probe->subject->explanation);
    }
    stacks_close(&stacks);
}

/* Adds the rows that make the owners add up to the level. */
static void balance(struct owners *owners, int64_t level, int64_t older)
{
    int64_t rest = level - older;
    ARRAY_EACH (row, owners->rows)
        rest -= row->bytes;
    const struct owner extras[] = {{OWNER_OLDER, .bytes = older}, {OWNER_UNACCOUNTED, .bytes = rest}};
    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        if (extras[i].bytes) {
            struct owner *row = owners_row(owners, slice_of(extras[i].name));
            row->bytes += extras[i].bytes;
            row->blocks = UNKNOWN;
        }
    }
}

static int compare_blocks(const void *a, const void *b)
{
    const struct listed_block *first = a, *second = b;
    if (first->size != second->size)
        return ORDER(second->size, first->size);
    return first->time != second->time ? ORDER(first->time, second->time)
                                       : ORDER(first->address, second->address);
}

static void conclude(struct subject *subject, bool whole)
{
    struct explanation *explanation = subject->explanation;
    if (whole && explanation->found) {
        balance(&explanation->owners, explanation->level, subject->blocks.older);
        balance(&explanation->operators, explanation->level, subject->blocks.older);
    }
    owners_rank(&explanation->owners, false);
    owners_rank(&explanation->operators, false);
    ARRAY_SORT(explanation->blocks, compare_blocks);
    blocks_close(&subject->blocks);
}

void explain_devices(struct trace *trace, struct window window, const struct summary *summary,
                     const struct explain_request *request, struct explanation *explanations,
                     finding_list *notes)
{
    struct subject *subjects = alloc_zeroed(trace->devices.count, sizeof *subjects);
    bool guessed = false;
    for (size_t i = 0; i < summary->devices.count; i++) {
        const struct device_summary *device = &summary->devices.items[i];
        struct subject *subject = &subjects[device->number];
        *subject = (struct subject){.summary = device, .explanation = &explanations[i]};
        blocks_open(&subject->blocks, &trace->devices.items[device->number]);
        explanations[i] = (struct explanation){
            .level = subject->blocks.older, .addressed = !subject->blocks.by_size, .phase = NAME_NONE};
        guessed |= subject->blocks.by_size && device->events;
    }
    if (guessed)
        findings_add_joined(
            notes, SEVERITY_WARNING,
            "it has no addresses, so frees are paired with allocations by size and owners are an "
            "estimate; a current PyTorch records addresses with profile_memory=True");
    find_live_blocks(trace, window, request->at, subjects, summary->devices.count);

    probe_list probes = {0};
    ARRAY_EACH (device, summary->devices) {
        struct subject *subject = &subjects[device->number];
        if (subject->explanation->cause.memory.bytes)
            *ARRAY_PUSH(probes) = (struct probe){subject->explanation->cause.time, NULL, subject};
        ARRAY_EACH (block, subject->blocks.slots)
            if (block->size && subject->explanation->found)
                *ARRAY_PUSH(probes) = (struct probe){block->time, block, subject};
    }
    answer_probes(trace, request, &probes);
    ARRAY_EACH (device, summary->devices)
        conclude(&subjects[device->number], !request->allocated_in);
    free(probes.items);
    free(subjects);
}

void explain_free(struct explanation *explanation)
{
    owners_free(&explanation->owners);
    owners_free(&explanation->operators);
    names_free(&explanation->texts);
    free(explanation->blocks.items);
    free(explanation->stack.items);
}
