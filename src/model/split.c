#include "model/split.h"

#include "model/transfer.h"
#include "store/store.h"

#include <stdlib.h>

enum { RECORDS_IN_A_ROUND = 1 << 16 };

/* Each of these is one of the store's runs. */
typedef ARRAY(struct sorted_run) run_list;

struct split {
    struct trace *whole;
    struct store store;
    run_list *memory_events; /* both by process */
    run_list *host_spans;
};

/* Gives each process a run of its records in each round, and closes the cursor. */
static void sort_by_process(struct split *split, struct cursor *cursor, const uint32_t *processes,
                            run_list *runs)
{
    record_list *waiting = alloc_zeroed(names_count(&split->whole->processes), sizeof *waiting);
    ARRAY(uint32_t) in_round = {0};
    for (const struct record *record = cursor_next(cursor); record;) {
        for (size_t count = 0; record && count < RECORDS_IN_A_ROUND; record = cursor_next(cursor), count++) {
            uint32_t process = record->thread == NAME_NONE ? 0 : processes[record->thread];
            if (process == NAME_NONE || record->kind == RECORD_LAUNCH)
                continue;
            if (waiting[process].count == 0)
                *ARRAY_PUSH(in_round) = process;
            *ARRAY_PUSH(waiting[process]) = *record;
        }
        ARRAY_EACH (process, in_round) {
            store_add(&split->store, waiting[*process].items, waiting[*process].count);
            if (!split->store.file.failed)
                *ARRAY_PUSH(runs[*process]) = ARRAY_LAST(split->store.runs);
            free(waiting[*process].items);
            waiting[*process] = (record_list){0};
        }
        in_round.count = 0;
    }
    free(in_round.items);
    free(waiting);
    cursor_close(cursor);
}

struct split *split_open(struct trace *whole)
{
    struct split *split = alloc_zeroed(1, sizeof *split);
    split->whole = whole;
    split->memory_events = alloc_zeroed(names_count(&whole->processes), sizeof *split->memory_events);
    split->host_spans = alloc_zeroed(names_count(&whole->processes), sizeof *split->host_spans);
    uint32_t *processes = trace_find_processes(whole);
    sort_by_process(split, trace_open_memory_events(whole), processes, split->memory_events);
    sort_by_process(split, trace_open_host_spans(whole), processes, split->host_spans);
    free(processes);
    return split;
}

static struct cursor *open_runs(struct split *split, const run_list *runs)
{
    return cursor_over_runs(runs->items, runs->count, &split->store.file);
}

bool split_take(struct split *split, uint32_t process, struct trace *part, struct error *error)
{
    struct trace *whole = split->whole;
    /* The header's rank is at best that of one of the processes, so none of them gets it. */
    struct builder *builder = builder_new(part);
    builder_set_clock_base(builder, whole->clock_base);
    ARRAY_EACH (cycle, whole->cycles)
        builder_add_cycle(builder, *cycle);
    ARRAY_EACH (doubt, whole->damage.doubts)
        builder_add_doubt(builder, doubt->start, doubt->end);
    damage_add_all(&part->damage, NULL, &whole->damage);

    struct transfer_request request = {.memory_events = open_runs(split, &split->memory_events[process]),
                                       .host_spans = open_runs(split, &split->host_spans[process])};
    bool built = transfer_records(builder, whole, request, error) && store_check(&split->store, error) &&
                 builder_finish(builder, error);
    builder_free(builder);

    /* A process that neither launches nor allocates on a GPU, beside one that does, has no part in it. */
    bool is_on_cpu = !part->has.launches && !trace_has_gpu_memory(part) && trace_has_gpu_memory(whole);
    part->has.unassigned_gpu_work = whole->has.gpu_work && !is_on_cpu;
    return built;
}

void split_close(struct split *split)
{
    if (!split)
        return;
    for (uint32_t i = 0; i < names_count(&split->whole->processes); i++) {
        free(split->memory_events[i].items);
        free(split->host_spans[i].items);
    }
    free(split->memory_events);
    free(split->host_spans);
    store_free(&split->store);
    free(split);
}
