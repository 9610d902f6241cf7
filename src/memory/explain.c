#include "memory/explain.h"

#include "base/buffer.h"
#include "base/order.h"
#include "base/unknown.h"
#include "blocks/pairing.h"
#include "blocks/sites.h"

#include <stdlib.h>

/* Whose is this block, or who caused this moment? Frames can be found only in time order, so the questions of
 * all devices are gathered and sorted first. */
struct question {
    int64_t time;
    uint32_t device; /* its place in the summary */
    uint32_t block;  /* its place among that device's live blocks, or ABOUT_THE_CAUSE */
};

#define ABOUT_THE_CAUSE UINT32_MAX

typedef ARRAY(struct question) question_list;

/* Tells whether times, which must not fall, lie inside any of a list of spans. */
struct span_cover {
    const record_list *spans; /* by start; NULL covers every time */
    size_t started;           /* how many of them have started */
    int64_t until;            /* the latest end among those */
};

/* What it takes to answer questions. */
struct namer {
    const struct explain_request *request;
    /* By the device's place in the summary. */
    const struct device_moment *moments;
    struct explanation *explanations;
    struct common_stack *common_stacks;

    int64_t origin;
    struct frame_finder *finder;
    struct buffer scratch;
    name_stack stack; /* scratch space too */
};

static bool is_covered(struct span_cover *cover, int64_t time)
{
    if (!cover->spans)
        return true;
    while (cover->started < cover->spans->count) {
        const struct record *span = &cover->spans->items[cover->started];
        if (span->time > time)
            break;
        cover->until = MAXIMUM(cover->until, span->span.end);
        cover->started++;
    }
    return time < cover->until;
}

static void name_cause(struct namer *namer, struct explanation *explanation)
{
    struct frames frames = frames_at(namer->finder, lifetimes_occasion(&explanation->cause));
    explanation->phase = names_add(&explanation->texts, grouping_phase(frames));
    ARRAY_EACH (frame, *frames.own) {
        if (!grouping_is_worth_showing(frame))
            continue;
        /* A single moment lies in one step, whose number is worth knowing. */
        struct slice name =
            frame->kind == STACK_FRAME_STEP ? slice_of(frame->name) : grouping_lasting_name(frame);
        *ARRAY_PUSH(explanation->stack) = names_add(&explanation->texts, name);
    }
}

static void count_stack(struct namer *namer, uint32_t device, const struct block *block, struct frames frames)
{
    namer->stack.count = 0;
    ARRAY_EACH (frame, *frames.own) {
        if (!grouping_is_worth_showing(frame) || frame->kind == STACK_FRAME_STEP ||
            frame->kind == STACK_FRAME_LAUNCH)
            continue;
        *ARRAY_PUSH(namer->stack) =
            names_add(&namer->explanations[device].texts, grouping_lasting_name(frame));
    }
    common_stack_add(&namer->common_stacks[device], &namer->stack, block->size);
}

static void count_block(struct owners *owners, struct slice name, const struct block *block)
{
    struct owner *row = owners_row(owners, name);
    row->bytes += block->size;
    row->blocks++;
}

/* NAME_NONE if there is no operator, or the trace does not give its shapes. */
static uint32_t add_shapes(struct names *texts, struct frames frames)
{
    const struct stack_frame *op = grouping_operator(frames);
    if (!op || !op->shapes)
        return NAME_NONE;
    return names_add(texts, slice_of(op->shapes));
}

static void name_block(struct namer *namer, const struct question *question)
{
    const struct naming *naming = &namer->request->naming;
    const struct block *block = &namer->moments[question->device].live.blocks.items[question->block];
    struct explanation *explanation = &namer->explanations[question->device];
    struct frames frames = frames_at(namer->finder, block->birth);
    enum role role = roles_of_block(naming->roles, block);
    struct slice op = grouping_operator_name(frames);
    struct slice owner = grouping_owner(naming->by, frames, role, &namer->scratch);
    count_block(&explanation->owners, owner, block);
    count_block(&explanation->roles, slice_of(roles_name(role)), block);
    count_block(&explanation->operators, op, block);
    count_block(&explanation->phases, grouping_phase(frames), block);
    if (namer->request->allocated_in)
        count_stack(namer, question->device, block, frames);
    if (!namer->request->list_blocks)
        return;
    struct listed_block listed = {
        .size = block->size,
        .time = frames.are_older ? UNKNOWN : block->birth.time - namer->origin,
        .address = block->address,
    };
    listed.owner = names_add(&explanation->texts, owner);
    listed.op = names_add(&explanation->texts, op);
    listed.shapes = add_shapes(&explanation->texts, frames);
    *ARRAY_PUSH(explanation->blocks) = listed;
}

static void add_questions(question_list *questions, const struct device_moment *moment, uint32_t device)
{
    if (moment->cause.memory.bytes != 0)
        *ARRAY_PUSH(*questions) =
            (struct question){.time = moment->cause.time, .device = device, .block = ABOUT_THE_CAUSE};
    for (uint32_t i = 0; i < moment->live.blocks.count; i++)
        *ARRAY_PUSH(*questions) =
            (struct question){.time = moment->live.blocks.items[i].birth.time, .device = device, .block = i};
}

static int compare_questions(const void *a, const void *b)
{
    const struct question *first = a;
    const struct question *second = b;
    return ORDER(first->time, second->time);
}

static void answer_questions(struct namer *namer, question_list *questions)
{
    struct span_cover counted = {.spans = namer->request->allocated_in, .until = BEFORE_THE_HISTORY};
    ARRAY_SORT(*questions, compare_questions);
    ARRAY_EACH (question, *questions) {
        if (question->block == ABOUT_THE_CAUSE)
            name_cause(namer, &namer->explanations[question->device]);
        else if (is_covered(&counted, question->time))
            name_block(namer, question);
    }
}

static void free_namer(struct namer *namer)
{
    frames_close(namer->finder);
    buffer_free(&namer->scratch);
    free(namer->stack.items);
}

static void add_bytes_without_blocks(struct owners *owners, const char *name, int64_t bytes)
{
    if (bytes == 0)
        return;
    struct owner *row = owners_row(owners, slice_of(name));
    row->bytes += bytes;
    row->blocks = UNKNOWN;
}

/* Adds the rows that make the owners add up to the level. */
static void balance(struct owners *owners, const struct device_moment *moment)
{
    int64_t unaccounted = moment->level - moment->live.older;
    ARRAY_EACH (row, owners->rows)
        unaccounted -= row->bytes;
    add_bytes_without_blocks(owners, OWNER_OLDER, moment->live.older);
    add_bytes_without_blocks(owners, OWNER_UNACCOUNTED, unaccounted);
}

static int compare_blocks(const void *a, const void *b)
{
    const struct listed_block *first = a;
    const struct listed_block *second = b;
    if (first->size != second->size)
        return ORDER(second->size, first->size);
    if (first->time != second->time)
        return ORDER(first->time, second->time);
    return ORDER(first->address, second->address);
}

static void conclude(const struct explain_request *request, const struct device_moment *moment,
                     struct explanation *explanation)
{
    struct owners *const lists[] = {
        &explanation->owners,
        &explanation->roles,
        &explanation->operators,
        &explanation->phases,
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (!request->allocated_in)
            balance(lists[i], moment);
        owners_rank(lists[i]);
    }
    ARRAY_SORT(explanation->blocks, compare_blocks);
}

void explain_warn_of_guesses(const struct trace *trace, const struct summary *summary, finding_list *findings)
{
    ARRAY_EACH (device, summary->devices) {
        if (device->events == 0 || !lifetimes_are_guessed(&trace->devices.items[device->number]))
            continue;
        findings_add(
            findings, SEVERITY_WARNING,
            "it has no addresses, so frees are paired with allocations by size and owners are an estimate");
        findings_advise(findings, "a current PyTorch records addresses with profile_memory=True");
        return;
    }
}

void explain_devices(struct trace *trace, struct window window, const struct summary *summary,
                     const struct explain_request *request, struct explanation *explanations,
                     finding_list *findings)
{
    explain_warn_of_guesses(trace, summary, findings);
    size_t count = summary->devices.count;
    struct device_moment *moments = moment_find(trace, window, summary, request->at);

    struct common_stack *common_stacks = alloc_zeroed(count, sizeof *common_stacks);
    question_list questions = {0};
    for (size_t i = 0; i < count; i++) {
        const struct device *device = &trace->devices.items[summary->devices.items[i].number];
        explanations[i] = (struct explanation){
            .found = moments[i].found,
            .addressed = !lifetimes_are_guessed(device),
            .time = moments[i].time,
            .cycle = trace_cycle_number(trace, trace_origin(trace) + moments[i].time),
            .level = moments[i].level,
            .cause = moments[i].cause,
            .phase = NAME_NONE,
        };
        explanations[i].unfinished = roles_sum_unfinished(request->naming.roles, &moments[i].live);
        if (trace->has.layout && moments[i].found)
            layout_measure(trace, summary->devices.items[i].number, &moments[i], request->naming.roles,
                           request->list_pieces, &explanations[i].layout);
        add_questions(&questions, &moments[i], (uint32_t)i);
    }
    struct namer namer = {
        .request = request,
        .moments = moments,
        .explanations = explanations,
        .common_stacks = common_stacks,
        .origin = trace_origin(trace),
        .finder = frames_open(trace, request->naming.skips),
    };
    answer_questions(&namer, &questions);
    free_namer(&namer);
    free(questions.items);

    for (size_t i = 0; i < count; i++) {
        conclude(request, &moments[i], &explanations[i]);
        explanations[i].stack_bytes = common_stack_find(&common_stacks[i], &explanations[i].stack);
        common_stack_free(&common_stacks[i]);
    }
    free(common_stacks);
    moment_free(moments, count);
}

void explain_free(struct explanation *explanation)
{
    owners_free(&explanation->owners);
    owners_free(&explanation->roles);
    owners_free(&explanation->operators);
    owners_free(&explanation->phases);
    names_free(&explanation->texts);
    layout_free(&explanation->layout);
    free(explanation->blocks.items);
    free(explanation->stack.items);
    *explanation = (struct explanation){0};
}
