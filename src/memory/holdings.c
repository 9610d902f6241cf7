#include "memory/holdings.h"

#include "base/order.h"
#include "blocks/replay.h"
#include "memory/ledger.h"

#include <stdlib.h>
#include <string.h>

struct device_ledger {
    struct holdings *result; /* NULL for a device that is not in the summary */
    struct ledger ledger;
    ARRAY(struct holder) owners; /* by the replay's number */
    struct holder roles[ROLE_COUNT];
    struct holder older;
    uint32_t phase;      /* of the latest allocation in the window, in the result's `phase_names` */
    uint32_t site_phase; /* the same in the sites' texts */
};

/* Gives each of the replay's owners a holder. */
static void add_holders(struct device_ledger *device, const struct device_totals *totals)
{
    while (device->owners.count < totals->owners.count)
        *ARRAY_PUSH(device->owners) = (struct holder){0};
}

/* Gives the block's role and its owner what the replay now has for them. */
static void update_holders(struct device_ledger *device, const struct device_totals *totals,
                           const struct block *block, int64_t time)
{
    ledger_set(&device->ledger, &device->roles[block->role], time, totals->roles[block->role]);
    if (block->owner == NAME_NONE)
        return;
    add_holders(device, totals);
    ledger_set(&device->ledger, &device->owners.items[block->owner], time,
               totals->owners.items[block->owner]);
}

static bool has_activations(const struct device_totals *totals)
{
    return totals->roles[ROLE_ACTIVATIONS] > 0;
}

/* The replay's latest change must be an allocation. */
static void follow_phase_peak(struct device_ledger *device, const struct replay *replay,
                              struct buffer *scratch)
{
    const struct sites *sites = &replay->log->sites;
    struct holdings *result = device->result;
    if (device->phase == NAME_NONE || device->site_phase != replay->location.phase) {
        device->phase = names_add(&result->phase_names, sites_phase(sites, replay->location));
        device->site_phase = replay->location.phase;
    }
    if (device->phase == result->peaks.count)
        *ARRAY_PUSH(result->peaks) = (struct phase_peak){.level = INT64_MIN};
    if (replay->change.after <= result->peaks.items[device->phase].level)
        return;

    /* There may be a phase for each request that a server took, and a stack is long. */
    enum grouping by = replay->options.by == BY_STACK ? BY_FRAME : replay->options.by;
    /* An allocation without an address, among others that have one, makes no block but may set a peak. */
    struct slice owner = slice_of(OWNER_UNACCOUNTED);
    if (replay->born)
        owner = grouping_owner(by, sites, replay->location, replay->born->role, scratch);
    result->peaks.items[device->phase] = (struct phase_peak){
        .phase = device->phase,
        .owner = names_add(&result->peak_owner_names, owner),
        .level = replay->change.after,
        .time = replay->change.event.time - trace_origin(replay->log->trace),
        .has_activations = has_activations(&replay->devices[replay->change.event.device]),
    };
}

/* Of equal peaks on both sides of a gap, the one before it is named, since it has a phase. */
static void start_cycle(struct device_ledger *device, const struct device_totals *totals, int64_t time)
{
    add_holders(device, totals);
    ARRAY_EACH (owner, device->owners)
        ledger_settle(&device->ledger, owner, time);
    for (size_t role = 0; role < ROLE_COUNT; role++)
        ledger_settle(&device->ledger, &device->roles[role], time);
    device->phase = NAME_NONE;
}

/* Outside the window, the holders only keep what they hold: a peak from there must not count. */
static void replay_until(struct replay *replay, struct device_ledger *devices, int64_t until, bool is_window)
{
    struct buffer scratch = {0};
    while (replay_step(replay, until)) {
        const struct change *change = &replay->change;
        const struct device_totals *totals = &replay->devices[change->event.device];
        struct device_ledger *device = &devices[change->event.device];
        int64_t time = change->event.time;
        if (!device->result || change->kind == CHANGE_FAILED)
            continue;

        ARRAY_EACH (block, replay->died)
            update_holders(device, totals, block, time);
        if (replay->born)
            update_holders(device, totals, replay->born, time);
        if (totals->older != device->older.held)
            ledger_set(&device->ledger, &device->older, time, totals->older);
        if (!is_window)
            continue;

        if (change->kind == CHANGE_RESTARTED)
            start_cycle(device, totals, time);
        if (change->kind == CHANGE_REAL && change->event.memory.bytes > 0)
            follow_phase_peak(device, replay, &scratch);
        struct level_cause cause = {.phase = device->phase, .has_activations = has_activations(totals)};
        ledger_add_level(&device->ledger, time, change->after, cause);
    }
    buffer_free(&scratch);
}

static struct holding close_holder(const struct ledger *ledger, struct holder *holder, int64_t time)
{
    ledger_settle(ledger, holder, time);
    return (struct holding){
        .highest = holder->highest,
        .saving = ledger_saving(ledger, holder),
        .next_phase = holder->cause_without.phase,
        .next_has_activations = holder->cause_without.has_activations,
        .byte_time = holder->byte_time,
    };
}

static int compare_peaks(const void *a, const void *b)
{
    const struct phase_peak *first = a;
    const struct phase_peak *second = b;
    if (first->level != second->level)
        return ORDER(second->level, first->level);
    return ORDER(first->phase, second->phase);
}

/* This takes the owners' names out of `totals`. */
static void close_device(struct device_ledger *device, struct device_totals *totals, int64_t time)
{
    struct holdings *result = device->result;
    result->owner_names = totals->owner_names;
    totals->owner_names = (struct names){0};
    add_holders(device, totals);
    ARRAY_EACH (owner, device->owners)
        *ARRAY_PUSH(result->owners) = close_holder(&device->ledger, owner, time);
    for (size_t role = 0; role < ROLE_COUNT; role++)
        result->roles[role] = close_holder(&device->ledger, &device->roles[role], time);
    result->older = close_holder(&device->ledger, &device->older, time);
    ARRAY_SORT(result->peaks, compare_peaks);
    free(device->owners.items);
    ledger_free(&device->ledger);
}

void holdings_measure(struct block_log *log, struct window window, const struct summary *summary,
                      enum grouping by, const struct explanation *only_in, struct holdings *holdings)
{
    struct replay replay;
    replay_open(&replay, log, (struct replay_options){.by = by, .only_added_owners = only_in != NULL});
    struct device_ledger *devices = alloc_zeroed(log->trace->devices.count, sizeof *devices);
    for (size_t i = 0; i < summary->devices.count; i++) {
        uint32_t number = summary->devices.items[i].number;
        holdings[i] = (struct holdings){0};
        devices[number] = (struct device_ledger){
            .result = &holdings[i], .older = {.held = replay.devices[number].older}, .phase = NAME_NONE};
        if (!only_in)
            continue;
        ARRAY_EACH (row, only_in[i].owners.rows)
            if (row->blocks != UNKNOWN)
                replay_add_owner(&replay, number, slice_of(row->name));
    }

    struct window measured = window_around_memory(log->trace, window);
    replay_until(&replay, devices, window.from - 1, false);
    ARRAY_EACH (device, summary->devices)
        ledger_add_level(&devices[device->number].ledger, measured.from, replay.devices[device->number].level,
                         (struct level_cause){.phase = NAME_NONE});
    replay_until(&replay, devices, window.to, true);

    ARRAY_EACH (device, summary->devices)
        close_device(&devices[device->number], &replay.devices[device->number], measured.to);
    free(devices);
    replay_close(&replay);
}

const struct holding *holdings_find(const struct holdings *holdings, const char *owner)
{
    if (strcmp(owner, OWNER_OLDER) == 0)
        return &holdings->older;
    uint32_t number = names_find(&holdings->owner_names, slice_of(owner));
    return number == NAME_NONE ? NULL : &holdings->owners.items[number];
}

void holdings_free(struct holdings *holdings)
{
    names_free(&holdings->owner_names);
    names_free(&holdings->phase_names);
    names_free(&holdings->peak_owner_names);
    free(holdings->owners.items);
    free(holdings->peaks.items);
    *holdings = (struct holdings){0};
}
