#include "blocks/log.h"

#include "base/order.h"
#include "base/threads.h"
#include "base/units.h"
#include "blocks/pairing.h"
#include "model/limits.h"

#include <stdlib.h>

/* Enough that starting a thread for each batch costs little. */
enum { CHANGES_PER_BATCH = 8192 };

/* An entry whose location is still to be found. */
struct missing_location {
    uint32_t entry;  /* its place in the batch */
    uint32_t thread; /* of its event, or that event's stack */
    bool only_phase;
};

struct batch {
    record_list entries;
    ARRAY(struct missing_location) missing;
    ARRAY(struct block_event) events; /* for the roles; a birth's `site` is at first the place of its entry */
};

/* Finding locations takes about as long as pairing and giving roles together. So one batch gets its locations
 * while the one before gets its roles and the next is paired, and the two halves share nothing meanwhile. */
struct log_writer {
    struct block_log *log;
    struct log_options options;

    struct pairing pairing;
    const bool *is_followed;
    int64_t *older; /* by the device's number, as the entries so far give it */
    uint32_t step;
    struct batch next;
    bool is_paired; /* to the end */
    struct role_finder *roles;
    struct forward_passes forward; /* a copy for the roles, since the other half adds to the original */

    struct site_finder *sites; /* NULL for a log of only roles */
    struct batch previous;
};

/* The caller fills the rest of the result, which is valid until the next call. */
static struct record *add_entry(struct log_writer *writer, const struct change *change,
                                enum log_entry_kind kind)
{
    struct record *entry = ARRAY_PUSH(writer->next.entries);
    *entry = (struct record){
        .time = change->event.time,
        .device = change->event.device,
        .kind = RECORD_LOG_ENTRY,
        .flags = (uint8_t)kind,
        .entry = {.phase = NAME_NONE, .shapes = NAME_NONE},
    };
    return entry;
}

/* Notes what the latest entry needs of its event's location, if anything. */
static void ask_for_location(struct log_writer *writer, const struct paired_event *event)
{
    const struct change *change = &event->change;
    bool is_event = event->born || change->kind == CHANGE_REAL || change->kind == CHANGE_FAILED;
    /* A counter's samples lie on no thread. */
    if (!is_event || writer->log->trace->has.counters)
        return;
    /* Nothing asks who freed a block, unless the total rose with it and may have set the peak. */
    bool is_plain_free =
        change->kind == CHANGE_REAL && change->event.memory.bytes <= 0 && change->after <= change->before;
    if (is_plain_free && !writer->options.gives_frees_a_phase)
        return;
    *ARRAY_PUSH(writer->next.missing) = (struct missing_location){
        .entry = (uint32_t)writer->next.entries.count - 1,
        .thread = change->event.thread,
        .only_phase = is_plain_free,
    };
}

/* Writes what a replay could not work out from the change's own entry. */
static void write_exceptions(struct log_writer *writer, const struct paired_event *event)
{
    const struct change *change = &event->change;
    int64_t bytes = change->event.memory.bytes;
    if (event->died && event->died->size != -bytes) {
        struct record *entry = add_entry(writer, change, ENTRY_ODD_DEATH);
        entry->slot = event->slot;
        entry->entry.bytes = event->died->size;
    }
    int64_t older = pairing_older(&writer->pairing, change->event.device);
    if (older != writer->older[change->event.device] ||
        (event->born && change->after != change->before + bytes)) {
        struct record *entry = add_entry(writer, change, ENTRY_CORRECTION);
        entry->entry.bytes = older;
        entry->entry.level = change->after - bytes;
        writer->older[change->event.device] = older;
    }
    if (event->born && change->requested != bytes)
        add_entry(writer, change, ENTRY_REQUEST)->entry.bytes = change->requested;
    if (change->kind == CHANGE_FAILED)
        *ARRAY_PUSH(writer->next.entries) = change->event;
}

static void write_change(struct log_writer *writer, const struct paired_event *event)
{
    const struct change *change = &event->change;
    write_exceptions(writer, event);
    struct record *entry = add_entry(writer, change, ENTRY_NO_BLOCK);
    entry->entry.bytes = change->event.memory.bytes;
    entry->entry.level = change->after;
    entry->slot = change->kind;
    if (event->born) {
        entry->flags = ENTRY_BIRTH;
        entry->entry.address = change->event.memory.address;
        entry->slot = event->slot;
    } else if (event->died && event->died->size == -change->event.memory.bytes) {
        entry->flags = ENTRY_DEATH;
        entry->slot = event->slot;
    }
    ask_for_location(writer, event);
}

/* Call it after the change has got its entries. */
static void add_block_event(struct log_writer *writer, const struct paired_event *event)
{
    const struct change *change = &event->change;
    bool is_of_blocks = event->born || change->kind == CHANGE_REAL || change->kind == CHANGE_FAILED ||
                        change->kind == CHANGE_RESTARTED;
    if (!is_of_blocks || !writer->is_followed[change->event.device])
        return;

    block_log_pass_steps(writer->log, change->event.time, &writer->step);
    enum death death = DEATH_UNSEEN;
    if (event->died)
        death = event->died->step == writer->step ? DEATH_IN_ITS_STEP : DEATH_IN_A_LATER_STEP;
    if (event->born)
        event->born->step = writer->step;
    *ARRAY_PUSH(writer->next.events) = (struct block_event){
        .time = change->event.time,
        .bytes = change->event.memory.bytes,
        .requested = change->requested,
        .highest = MAXIMUM(change->before, change->after),
        .serial = writer->pairing.allocations - (event->born != NULL),
        .address = change->event.memory.address,
        .slot = event->slot,
        .stack = change->event.stack,
        .site = (uint32_t)writer->next.entries.count - 1,
        .device = change->event.device,
        .kind = (uint8_t)change->kind,
        .death = death,
        .is_birth = event->born != NULL,
    };
}

static void pair_next_batch(struct log_writer *writer)
{
    struct paired_event event = {0};
    for (size_t i = 0; i < CHANGES_PER_BATCH && !writer->is_paired; i++) {
        if (writer->pairing.live > writer->log->most_live)
            writer->log->most_live = writer->pairing.live;
        if (writer->pairing.live > run_limits.live_blocks || !pairing_step(&writer->pairing, &event)) {
            writer->is_paired = true;
            return;
        }
        if (writer->options.detail != LOG_ONLY_ROLES)
            write_change(writer, &event);
        add_block_event(writer, &event);
    }
}

static void store_previous_batch(struct log_writer *writer)
{
    /* These are copies, since the other half keeps writing beside the originals, which would slow both. */
    const struct batch batch = writer->previous;
    struct site_finder *sites = writer->sites;
    bool keeps_whole_stacks = writer->options.detail == LOG_WHOLE_STACKS;
    ARRAY_EACH (missing, batch.missing) {
        struct record *entry = &batch.entries.items[missing->entry];
        struct record event = {
            .time = entry->time, .memory.bytes = entry->entry.bytes, .thread = missing->thread};
        struct location location =
            missing->only_phase ? site_finder_phase(sites, &event) : site_finder_location(sites, &event);
        entry->entry.site = location.site;
        entry->entry.annotations = location.annotations;
        entry->entry.phase = location.phase;
        entry->entry.shapes = location.shapes;
        bool is_too_deep = keeps_whole_stacks && site_finder_depth(sites, &event) > run_limits.stack_depth;
        if (is_too_deep || site_finder_size(sites) > run_limits.name_bytes) {
            writer->log->stacks = is_too_deep ? STACKS_TOO_DEEP : STACKS_TOO_MANY;
            return;
        }
    }
    const struct site *site_list = writer->log->sites.list.items;
    ARRAY_EACH (event, batch.events) {
        if (sites && event->is_birth)
            event->site = site_list[batch.entries.items[event->site].entry.site].outline;
        else
            event->site = NO_FRAMES;
    }
    store_add(&writer->log->entries, batch.entries.items, batch.entries.count);
}

/* Call it once the batch has its locations. It leaves the batch empty. */
static void give_roles(struct role_finder *roles, struct batch *batch)
{
    ARRAY_EACH (event, batch->events)
        role_finder_add(roles, event);
    batch->entries.count = 0;
    batch->missing.count = 0;
    batch->events.count = 0;
}

static void do_half(void *context, size_t half)
{
    struct log_writer *writer = context;
    if (half == 0) {
        store_previous_batch(writer);
    } else {
        give_roles(writer->roles, &writer->next);
        pair_next_batch(writer);
    }
}

static void free_batch(struct batch *batch)
{
    free(batch->entries.items);
    free(batch->missing.items);
    free(batch->events.items);
}

bool block_log_make(struct trace *trace, const bool *is_followed, struct log_options options,
                    struct block_log *log, struct error *error)
{
    /* There are no more allocations than events, and pages that are never written take no memory. */
    size_t event_count = trace->older.blocks.count;
    ARRAY_EACH (device, trace->devices)
        event_count += device->events;
    *log = (struct block_log){
        .trace = trace,
        .steps = options.steps ? options.steps : &trace->steps,
        .first_older = alloc_zeroed(trace->devices.count, sizeof *log->first_older),
        .fates = alloc_zeroed(event_count, sizeof *log->fates),
    };
    struct log_writer writer = {.log = log,
                                .options = options,
                                .is_followed = is_followed,
                                .older = alloc_zeroed(trace->devices.count, sizeof *writer.older)};
    pairing_open(&writer.pairing, trace, is_followed);
    writer.roles = role_finder_open(trace, &writer.forward, log->fates);
    if (options.detail != LOG_ONLY_ROLES) {
        writer.sites =
            site_finder_open(trace, options.skips, options.detail == LOG_WHOLE_STACKS, &log->sites);
        site_finder_list_calls(writer.sites, options.calls);
    } else {
        forward_passes_find(&log->sites.forward_passes, trace);
    }
    for (uint32_t i = 0; i < trace->devices.count; i++) {
        log->first_older[i] = pairing_older(&writer.pairing, i);
        writer.older[i] = log->first_older[i];
    }

    pair_next_batch(&writer);
    bool is_stored = false;
    while (!is_stored && log->stacks == STACKS_FIT) {
        is_stored = writer.is_paired;
        struct batch stored = writer.previous;
        writer.previous = writer.next;
        writer.next = stored;
        threads_for_each(2, writer.is_paired ? 1 : MAXIMUM(options.threads, 1), do_half, &writer);
        forward_passes_copy(&writer.forward, &log->sites.forward_passes);
    }
    if (log->stacks == STACKS_FIT)
        give_roles(writer.roles, &writer.previous);

    store_seal(&log->entries);
    pairing_close(&writer.pairing);
    log->roles = role_finder_close(writer.roles, is_followed);
    if (writer.sites)
        site_finder_close(writer.sites);
    forward_passes_free(&writer.forward);
    free_batch(&writer.next);
    free_batch(&writer.previous);
    free(writer.older);
    return block_log_check(log, error);
}

void block_log_limit_stack_text(struct block_log *log, enum grouping by, size_t bytes)
{
    if (by == BY_STACK && bytes > run_limits.name_bytes)
        log->stacks = STACKS_TOO_LONG;
}

bool block_log_check(const struct block_log *log, struct error *error)
{
    if (log->stacks == STACKS_TOO_LONG) {
        error_set(error,
                  "the text of its distinct stacks takes more than %s, which is the limit for --by stack",
                  units_bytes((int64_t)run_limits.name_bytes).text);
        error_advise(error, "use --by frame");
        return false;
    }
    if (log->stacks == STACKS_TOO_DEEP) {
        error_set(error, "a stack has more than %s, which is the limit for --by stack",
                  units_amount((int64_t)run_limits.stack_depth, "frame").text);
        error_advise(error, "use --by frame");
        return false;
    }
    if (log->most_live > run_limits.live_blocks)
        error_set(error, "it has more than %s live at once, which is the limit for finding owners",
                  units_amount(run_limits.live_blocks, "block").text);
    else if (log->stacks == STACKS_TOO_MANY)
        error_set(error, "its distinct stacks take more than %s, which is the limit for finding owners",
                  units_bytes((int64_t)run_limits.name_bytes).text);
    else
        return store_check(&log->entries, error);
    error_advise(error, "export an early window with --to, and use that");
    return false;
}

void block_log_free(struct block_log *log)
{
    sites_free(&log->sites);
    free(log->roles.next_step_adds);
    store_free(&log->entries);
    free(log->fates);
    free(log->first_older);
    *log = (struct block_log){0};
}
