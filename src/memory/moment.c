#include "memory/moment.h"

#include "base/map.h"
#include "base/order.h"
#include "blocks/pairing.h"

#include <stdlib.h>

struct explainer {
    const struct moment_request *request;
    struct block_log *log;
    struct replay replay;
    struct explanation **by_device; /* by the trace's number; NULL for a device that is not in the summary */
    size_t name_bytes;              /* of the owners of the devices that are explained */
    struct buffer scratch;
    frame_list frames; /* scratch space too */
};

/* Stacks */

/* Bytes by the start of their stack. */
struct stack_node {
    uint32_t name;
    int64_t bytes;
};

struct stack_tree {
    ARRAY(struct stack_node) nodes; /* a parent stands before its children */
    struct map places;              /* from a parent's place and a name */
    int64_t bytes;
};

static void add_to_tree(struct stack_tree *tree, const frame_list *frames, int64_t bytes, struct names *texts)
{
    tree->bytes += bytes;
    uint32_t parent = MAP_NONE;
    ARRAY_EACH (frame, *frames) {
        if (frame->kind == FRAME_INTERNAL || frame->kind == FRAME_STEP || frame->kind == FRAME_LAUNCH)
            continue;
        uint32_t name = names_add(texts, frame->name);
        uint32_t place = map_get(&tree->places, map_pair(parent, name));
        if (place >= tree->nodes.count) {
            place = (uint32_t)tree->nodes.count;
            map_put(&tree->places, map_pair(parent, name), place);
            *ARRAY_PUSH(tree->nodes) = (struct stack_node){.name = name};
        }
        tree->nodes.items[place].bytes += bytes;
        parent = place;
    }
}

/* Gives the explanation the stack that most of the tree's bytes share, and frees the tree. */
static void set_shared_stack(struct explanation *explanation, struct stack_tree *tree)
{
    /* No two siblings can each have more than half, so the nodes that do are one path. */
    ARRAY_EACH (node, tree->nodes) {
        if (node->bytes <= tree->bytes / 2)
            continue;
        *ARRAY_PUSH(explanation->stack) = node->name;
        explanation->stack_bytes = node->bytes;
    }
    free(tree->nodes.items);
    map_free(&tree->places);
}

/* Makes the replay's latest change the cause of the moment. */
static void set_cause(struct explainer *explainer, struct explanation *explanation)
{
    const struct replay *replay = &explainer->replay;
    const struct sites *sites = &explainer->log->sites;
    explanation->cause = replay->change.event;
    if (explanation->cause.memory.bytes == 0)
        return;
    explanation->phase = names_add(&explanation->texts, sites_phase(sites, replay->location));

    const struct trace *trace = explainer->log->trace;
    size_t next_step = 0;
    sites_list_frames(sites, replay->location, &explainer->frames);
    ARRAY_EACH (frame, explainer->frames) {
        if (frame->kind == FRAME_INTERNAL)
            continue;
        /* A site is the same in every step, but this moment lies in one, whose number is worth knowing. */
        while (frame->kind == FRAME_STEP && next_step < trace->steps.count) {
            const struct record *step = &trace->steps.items[next_step];
            next_step++;
            if (step->thread == frame->thread && step->span.end > explanation->cause.time) {
                frame->name = names_slice(&trace->names, step->span.name);
                break;
            }
        }
        *ARRAY_PUSH(explanation->stack) = names_add(&explanation->texts, frame->name);
    }
}

/* The live blocks */

static void add_bytes_without_blocks(struct owners *owners, const char *name, int64_t bytes)
{
    if (bytes == 0)
        return;
    struct owner *row = owners_row(owners, slice_of(name));
    row->bytes += bytes;
    row->blocks = UNKNOWN;
}

static void count_block(struct explainer *explainer, struct owners *owners, enum grouping by,
                        const struct block *block)
{
    struct owner *row = owners_row(owners, grouping_owner(by, &explainer->log->sites, block->location,
                                                          block->role, &explainer->scratch));
    row->bytes += block->size;
    row->blocks++;
}

static void list_block(struct explainer *explainer, struct explanation *explanation,
                       const struct block *block)
{
    const struct trace *trace = explainer->log->trace;
    const struct sites *sites = &explainer->log->sites;
    struct names *texts = &explanation->texts;
    struct listed_block listed = {
        .size = block->size,
        .time = block->birth == BEFORE_THE_HISTORY ? UNKNOWN : block->birth - trace_origin(trace),
        .address = block->address,
        .shapes = NAME_NONE,
    };
    listed.owner = names_add(texts, grouping_owner(explainer->request->by, sites, block->location,
                                                   block->role, &explainer->scratch));
    listed.op =
        names_add(texts, grouping_owner(BY_OP, sites, block->location, block->role, &explainer->scratch));
    if (block->location.shapes != NAME_NONE)
        listed.shapes = names_add(texts, names_slice(&trace->shapes, block->location.shapes));
    *ARRAY_PUSH(explanation->blocks) = listed;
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

static bool is_allocated_in(const struct block *block, const record_list *spans)
{
    return block->step < spans->count && block->birth >= spans->items[block->step].time;
}

/* Explains the device as the replay now has it. `time` is since time zero. */
static struct explanation *explain_device(struct explainer *explainer, uint32_t device, int64_t time)
{
    const struct moment_request *request = explainer->request;
    const struct device_totals *totals = &explainer->replay.devices[device];
    struct trace *trace = explainer->log->trace;
    struct explanation *explanation = explainer->by_device[device];
    explanation->found = true;
    explanation->time = time;
    explanation->cycle = trace_cycle_number(trace, trace_origin(trace) + time);
    explanation->level = totals->level;
    if (trace->has.layout)
        layout_measure(trace, device, explainer->replay.position, &totals->slots, request->list_pieces,
                       &explanation->layout);

    const struct {
        struct owners *owners;
        enum grouping by;
    } lists[] = {
        {.owners = &explanation->owners, .by = request->by},
        {.owners = &explanation->roles, .by = BY_ROLE},
        {.owners = &explanation->operators, .by = BY_OP},
        {.owners = &explanation->phases, .by = BY_PHASE},
    };
    struct stack_tree tree = {0};
    int64_t unaccounted = totals->level - totals->older;
    ARRAY_EACH (block, totals->slots) {
        if (block->size == 0)
            continue;
        block_log_limit_stack_text(explainer->log, request->by,
                                   explainer->name_bytes + explanation->owners.names.text.length);
        if (explainer->log->stacks == STACKS_TOO_LONG)
            break;
        unaccounted -= block->size;
        if (request->allocated_in) {
            if (!is_allocated_in(block, request->allocated_in))
                continue;
            sites_list_frames(&explainer->log->sites, block->location, &explainer->frames);
            add_to_tree(&tree, &explainer->frames, block->size, &explanation->texts);
        }
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            count_block(explainer, lists[i].owners, lists[i].by, block);
        if (request->list_blocks)
            list_block(explainer, explanation, block);
    }

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (!request->allocated_in) {
            add_bytes_without_blocks(lists[i].owners, OWNER_OLDER, totals->older);
            add_bytes_without_blocks(lists[i].owners, OWNER_UNACCOUNTED, unaccounted);
        }
        owners_rank(lists[i].owners);
    }
    explainer->name_bytes += explanation->owners.names.text.length;
    ARRAY_SORT(explanation->blocks, compare_blocks);
    set_shared_stack(explanation, &tree);
    return explanation;
}

/* Finding the moments */

static int compare_peak_positions(const void *a, const void *b)
{
    const struct device_summary *first = *(const struct device_summary *const *)a;
    const struct device_summary *second = *(const struct device_summary *const *)b;
    return ORDER(first->peak_position, second->peak_position);
}

/* Many events can share the peak's time, so the replay goes by its position among them. */
static void explain_peaks(struct explainer *explainer, const struct summary *summary)
{
    ARRAY(const struct device_summary *) in_turn = {0};
    ARRAY_EACH (device, summary->devices)
        *ARRAY_PUSH(in_turn) = device;
    ARRAY_SORT(in_turn, compare_peak_positions);

    struct replay *replay = &explainer->replay;
    for (size_t i = 0; i < in_turn.count; i++) {
        const struct device_summary *device = in_turn.items[i];
        while (replay->position < device->peak_position && replay_step(replay, LATEST_TIME))
            continue;
        struct explanation *explanation = explain_device(explainer, device->number, device->peak_time);
        /* The changes run out early only if block_log_check is going to fail. */
        if (summary_rise(device) > 0 && replay->position == device->peak_position)
            set_cause(explainer, explanation);
    }
    free(in_turn.items);
}

static void explain_failures(struct explainer *explainer, struct window window, size_t device_count)
{
    struct replay *replay = &explainer->replay;
    size_t waiting = device_count;
    while (waiting > 0 && replay_step(replay, window.to)) {
        const struct record *request = &replay->change.event;
        struct explanation *explanation = explainer->by_device[request->device];
        if (replay->change.kind != CHANGE_FAILED || request->time < window.from || !explanation ||
            explanation->found)
            continue;
        explain_device(explainer, request->device, request->time - trace_origin(explainer->log->trace));
        set_cause(explainer, explanation);
        waiting--;
    }
}

void moment_explain(struct block_log *log, struct window window, const struct summary *summary,
                    const struct moment_request *request, struct explanation *explanations)
{
    const struct trace *trace = log->trace;
    struct explainer explainer = {
        .request = request,
        .log = log,
        .by_device = alloc_zeroed(trace->devices.count, sizeof(struct explanation *)),
    };
    for (size_t i = 0; i < summary->devices.count; i++) {
        uint32_t number = summary->devices.items[i].number;
        explanations[i] = (struct explanation){
            .addressed = !pairing_is_guessed(&trace->devices.items[number]), .phase = NAME_NONE};
        explainer.by_device[number] = &explanations[i];
    }

    replay_open(
        &explainer.replay, log,
        (struct replay_options){.by = BY_DEFAULT, .edit = request->edit, .context = request->context});
    replay_skip(&explainer.replay, BEFORE_THE_HISTORY);
    if (request->at.kind == AT_PEAK) {
        explain_peaks(&explainer, summary);
    } else if (request->at.kind == AT_FAILURE) {
        explain_failures(&explainer, window, summary->devices.count);
    } else {
        int64_t time = request->at.kind == AT_END ? MINIMUM(window.to, trace->memory.end)
                                                  : trace_origin(trace) + request->at.time;
        replay_skip(&explainer.replay, time);
        ARRAY_EACH (device, summary->devices)
            explain_device(&explainer, device->number, time - trace_origin(trace));
    }
    replay_close(&explainer.replay);
    free(explainer.by_device);
    free(explainer.frames.items);
    buffer_free(&explainer.scratch);
}

bool explanation_has_activations(const struct explanation *explanation)
{
    return owners_bytes(&explanation->roles, roles_name(ROLE_ACTIVATIONS)) > 0;
}

void explanation_free(struct explanation *explanation)
{
    free(explanation->checkpoint.module_class);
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
