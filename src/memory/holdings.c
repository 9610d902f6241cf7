#include "memory/holdings.h"

#include "base/order.h"
#include "blocks/owners.h"
#include "blocks/pairing.h"
#include "blocks/sites.h"
#include "memory/ledger.h"

#include <stdlib.h>
#include <string.h>

struct device_books {
    struct holdings *result; /* NULL for a device that is not followed */
    struct ledger ledger;
    ARRAY(struct holder) owners; /* by the number of the name, which is each block's tag */
    struct holder roles[ROLE_COUNT];
    struct holder older;
    uint32_t phase; /* of the latest allocation in the window */
};

struct holding_sweep {
    const struct trace *trace;
    const struct naming *naming;
    struct lifetimes lifetimes;
    struct frame_finder *finder;
    struct buffer scratch;
    struct device_books *books; /* by the trace's number */
    bool follows_all_owners;
    bool is_in_window;
};

static void move_bytes(const struct holding_sweep *sweep, struct device_books *books,
                       const struct block *block, int64_t time, int64_t bytes)
{
    struct holder *role = &books->roles[roles_of_block(sweep->naming->roles, block)];
    ledger_set(&books->ledger, role, time, role->held + bytes);
    if (block->tag == NAME_NONE)
        return;
    struct holder *owner = &books->owners.items[block->tag];
    ledger_set(&books->ledger, owner, time, owner->held + bytes);
}

static uint32_t add_owner(struct device_books *books, struct slice name)
{
    uint32_t number = names_add(&books->result->owner_names, name);
    if (number == books->owners.count)
        *ARRAY_PUSH(books->owners) = (struct holder){0};
    return number;
}

static void follow_phase_peak(struct holding_sweep *sweep, struct device_books *books, struct frames frames,
                              const struct block *born, const struct change *change)
{
    struct holdings *result = books->result;
    struct slice phase = grouping_phase(frames);
    /* Most allocations are in the phase of the one before, and that saves hashing its name. */
    if (books->phase == NAME_NONE || !slice_equals(phase, names_slice(&result->phase_names, books->phase)))
        books->phase = names_add(&result->phase_names, phase);
    if (books->phase == result->peaks.count)
        *ARRAY_PUSH(result->peaks) = (struct phase_peak){.level = INT64_MIN};
    if (change->after <= result->peaks.items[books->phase].level)
        return;

    /* There may be a phase for each request that a server took, and a stack is long. */
    enum grouping by = sweep->naming->by == BY_STACK ? BY_FRAME : sweep->naming->by;
    struct slice owner = slice_of(OWNER_UNACCOUNTED);
    if (born)
        owner = grouping_owner(by, frames, roles_of_block(sweep->naming->roles, born), &sweep->scratch);
    result->peaks.items[books->phase] = (struct phase_peak){
        .phase = books->phase,
        .owner = names_add(&result->peak_owner_names, owner),
        .level = change->after,
        .time = change->event.time - trace_origin(sweep->trace),
    };
}

static void take_birth(struct holding_sweep *sweep, struct device_books *books,
                       const struct lifetime_event *event)
{
    struct block *block = event->born;
    struct frames frames = frames_at(sweep->finder, block->birth);
    enum role role = roles_of_block(sweep->naming->roles, block);
    struct slice owner = grouping_owner(sweep->naming->by, frames, role, &sweep->scratch);
    if (sweep->follows_all_owners)
        block->tag = add_owner(books, owner);
    else
        block->tag = names_find(&books->result->owner_names, owner);
    move_bytes(sweep, books, block, block->birth.time, block->size);
    if (sweep->is_in_window)
        follow_phase_peak(sweep, books, frames, block, &event->change);
}

/* An allocation without an address, among others that have one, makes no block but may set a peak. */
static void take_untraceable(struct holding_sweep *sweep, struct device_books *books,
                             const struct change *change)
{
    struct frames frames = frames_at(sweep->finder, lifetimes_occasion(&change->event));
    follow_phase_peak(sweep, books, frames, NULL, change);
}

static void forget_blocks(struct device_books *books, int64_t time)
{
    ARRAY_EACH (owner, books->owners)
        ledger_set(&books->ledger, owner, time, 0);
    for (size_t role = 0; role < ROLE_COUNT; role++)
        ledger_set(&books->ledger, &books->roles[role], time, 0);
    books->phase = NAME_NONE;
}

static void take_change(struct holding_sweep *sweep, const struct lifetime_event *event)
{
    const struct change *change = &event->change;
    struct device_books *books = &sweep->books[change->event.device];
    int64_t time = change->event.time;
    if (!books->result || change->kind == CHANGE_FAILED)
        return;
    if (change->kind == CHANGE_RESTARTED)
        forget_blocks(books, time);
    if (event->died)
        move_bytes(sweep, books, event->died, time, -event->died->size);
    if (event->born)
        take_birth(sweep, books, event);
    else if (sweep->is_in_window && change->kind == CHANGE_REAL && change->event.memory.bytes > 0)
        take_untraceable(sweep, books, change);
    int64_t older = lifetimes_older(&sweep->lifetimes, change->event.device);
    if (older != books->older.held)
        ledger_set(&books->ledger, &books->older, time, older);
    if (sweep->is_in_window)
        ledger_add_level(&books->ledger, time, change->after, books->phase);
}

static void sweep_until(struct holding_sweep *sweep, int64_t until)
{
    struct lifetime_event event;
    while (lifetimes_step(&sweep->lifetimes, until, &event))
        take_change(sweep, &event);
}

static struct holding close_holder(const struct ledger *ledger, struct holder *holder, int64_t time)
{
    ledger_settle(ledger, holder, time);
    return (struct holding){
        .highest = holder->highest,
        .saving = ledger_saving(ledger, holder),
        .next_phase = holder->cause_without,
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

static void close_books(struct device_books *books, int64_t time)
{
    struct holdings *result = books->result;
    ARRAY_EACH (owner, books->owners)
        *ARRAY_PUSH(result->owners) = close_holder(&books->ledger, owner, time);
    for (size_t role = 0; role < ROLE_COUNT; role++)
        result->roles[role] = close_holder(&books->ledger, &books->roles[role], time);
    result->older = close_holder(&books->ledger, &books->older, time);
    ARRAY_SORT(result->peaks, compare_peaks);
    free(books->owners.items);
    ledger_free(&books->ledger);
}

static void open_owners(struct device_books *books, const struct owners *owners)
{
    ARRAY_EACH (row, owners->rows)
        if (row->blocks != UNKNOWN)
            add_owner(books, slice_of(row->name));
}

void holdings_measure(struct trace *trace, struct window window, const struct summary *summary,
                      const struct naming *naming, const struct explanation *only_in,
                      struct holdings *holdings)
{
    struct holding_sweep sweep = {
        .trace = trace,
        .naming = naming,
        .follows_all_owners = only_in == NULL,
        .finder = frames_open(trace, naming->skips),
        .books = alloc_zeroed(trace->devices.count, sizeof *sweep.books),
    };
    lifetimes_open(&sweep.lifetimes, trace);
    for (size_t i = 0; i < summary->devices.count; i++) {
        uint32_t number = summary->devices.items[i].number;
        holdings[i] = (struct holdings){0};
        lifetimes_follow(&sweep.lifetimes, number);
        sweep.books[number] = (struct device_books){
            .result = &holdings[i],
            .older = {.held = lifetimes_older(&sweep.lifetimes, number)},
            .phase = NAME_NONE,
        };
        if (only_in)
            open_owners(&sweep.books[number], &only_in[i].owners);
    }

    /* Blocks from before the window are live in it, but a peak from before it must not count. */
    struct window measured = window_around_memory(trace, window);
    sweep_until(&sweep, window.from - 1);
    ARRAY_EACH (device, summary->devices) {
        int64_t level = sweep.lifetimes.levels.now[device->number].allocated;
        ledger_add_level(&sweep.books[device->number].ledger, measured.from, level, NAME_NONE);
    }
    sweep.is_in_window = true;
    sweep_until(&sweep, window.to);

    ARRAY_EACH (device, summary->devices)
        close_books(&sweep.books[device->number], measured.to);
    lifetimes_close(&sweep.lifetimes);
    frames_close(sweep.finder);
    buffer_free(&sweep.scratch);
    free(sweep.books);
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
