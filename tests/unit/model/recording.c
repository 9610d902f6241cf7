#include "unit/model/recording.h"

#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    RECORDING_COUNT = 200,
    ADDRESS_COUNT = 6,
    FIRST_TIME = 10000,
    STEP_LENGTH = 12,
    LONGEST_GAP = 40,
    BLOCK = 512,
};

#define CLOCK_BASE INT64_C(1700000000000000000)

struct allocator {
    int64_t total;                 /* what the profiler would write */
    int64_t reserved;              /* of the GPU */
    int64_t sizes[ADDRESS_COUNT];  /* of the block at each address, or 0 */
    bool is_hidden[ADDRESS_COUNT]; /* the block is from before a gap, so the level does not have it */
    bool is_idle;                  /* in the cycle in hand */
};

struct simulation {
    struct recording *recording;
    struct allocator allocators[RECORDED_DEVICE_COUNT];
    int64_t time;
    int64_t step_number;
};

/* The seed of the recording that is being checked, or 0 between checks. */
static uint64_t current_seed;

static uint32_t draw(struct simulation *simulation, uint32_t bound)
{
    return random_below(&simulation->recording->random, bound);
}

static bool one_in(struct simulation *simulation, uint32_t odds)
{
    return draw(simulation, odds) == 0;
}

static int64_t draw_size(struct simulation *simulation)
{
    return BLOCK * (1 + (int64_t)draw(simulation, 5));
}

static int64_t level_of(const struct simulation *simulation, enum recorded_device device)
{
    const struct allocator *allocator = &simulation->allocators[device];
    int64_t level = simulation->recording->baselines[device];
    for (size_t i = 0; i < ADDRESS_COUNT; i++)
        if (!allocator->is_hidden[i])
            level += allocator->sizes[i];
    return level;
}

/* Frees the block at a random address, or allocates one there. */
static struct recorded_change use_allocator(struct simulation *simulation, enum recorded_device device)
{
    struct allocator *allocator = &simulation->allocators[device];
    uint32_t place = draw(simulation, ADDRESS_COUNT);
    int64_t held = allocator->sizes[place];
    /* A shared free of exactly the CPU's total could not be told from the CPU's own. */
    int64_t size = device == RECORDED_SHARED ? draw_size(simulation) + 8 : draw_size(simulation);
    struct recorded_change event = {
        .time = simulation->time,
        .cycle = simulation->recording->cycles.count - 1,
        .device = device,
        .kind = CHANGE_REAL,
        .reserved = UNKNOWN,
        .bytes = held > 0 ? -held : size,
        .address = 4096 * (1 + (uint64_t)place + (uint64_t)device * ADDRESS_COUNT),
        .is_stale = allocator->is_hidden[place],
    };
    allocator->sizes[place] += event.bytes;
    allocator->is_hidden[place] = false;
    allocator->total += event.bytes;
    if (allocator->total > allocator->reserved)
        allocator->reserved = allocator->total + draw_size(simulation);

    event.level = level_of(simulation, device);
    event.total = allocator->total;
    if (device == RECORDED_GPU)
        event.reserved = allocator->reserved;
    if (device == RECORDED_SUMMED)
        event.total = UNKNOWN;
    if (device == RECORDED_SHARED)
        event.total = 0;
    return event;
}

static void write_time(struct buffer *text, const char *key, int64_t nanoseconds)
{
    buffer_printf(text, ",\"%s\":%" PRId64 ".%03" PRId64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void record_event(struct simulation *simulation, enum recorded_device device)
{
    static const int types[] = {
        [RECORDED_GPU] = 1, [RECORDED_SUMMED] = 6, [RECORDED_CPU] = 0, [RECORDED_SHARED] = 0};
    struct recorded_change event = use_allocator(simulation, device);
    *ARRAY_PUSH(simulation->recording->changes) = event;

    struct recorded_cycle *cycle = &ARRAY_LAST(simulation->recording->cycles);
    struct buffer *text = &cycle->text;
    buffer_add(text, "{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":7,\"tid\":1");
    write_time(text, "ts", event.time - cycle->shift);
    buffer_printf(text, ",\"args\":{\"Device Type\":%d,\"Device Id\":0", types[device]);
    buffer_printf(text, ",\"Addr\":%" PRIu64 ",\"Bytes\":%" PRId64, event.address, event.bytes);
    if (event.total != UNKNOWN)
        buffer_printf(text, ",\"Total Allocated\":%" PRId64, event.total);
    if (event.reserved != UNKNOWN)
        buffer_printf(text, ",\"Total Reserved\":%" PRId64, event.reserved);
    buffer_add(text, "}},\n");
}

static void record_step(struct simulation *simulation)
{
    struct recording *recording = simulation->recording;
    struct recorded_cycle *cycle = &ARRAY_LAST(recording->cycles);
    struct recorded_step step = {
        .start = simulation->time,
        .end = simulation->time + STEP_LENGTH,
        .cycle = recording->cycles.count - 1,
    };
    *ARRAY_PUSH(recording->steps) = step;
    simulation->step_number++;
    buffer_add(&cycle->text, "{\"ph\":\"X\",\"cat\":\"user_annotation\",\"pid\":7,\"tid\":1");
    buffer_printf(&cycle->text, ",\"name\":\"ProfilerStep#%" PRId64 "\"", simulation->step_number);
    write_time(&cycle->text, "ts", step.start - cycle->shift);
    write_time(&cycle->text, "dur", STEP_LENGTH);
    buffer_add(&cycle->text, "},\n");

    if (recording->steps.count == 1)
        for (enum recorded_device device = 0; device < RECORDED_DEVICE_COUNT; device++)
            record_event(simulation, device);
    bool is_empty = one_in(simulation, 4);
    for (; simulation->time < step.end; simulation->time++) {
        enum recorded_device device = draw(simulation, RECORDED_DEVICE_COUNT);
        if (!is_empty && !simulation->allocators[device].is_idle)
            record_event(simulation, device);
    }
    cycle->end = step.end;
}

/* The GPU's total follows what happens unseen. The CPU's keeps blocks that are long gone, of which a few are
 * freed once more. Running sums know nothing of earlier blocks. */
static void run_unseen(struct simulation *simulation)
{
    simulation->step_number += 1 + draw(simulation, 3);
    for (uint32_t left = draw(simulation, 6); left > 0; left--)
        use_allocator(simulation, RECORDED_GPU);
    struct allocator *cpu = &simulation->allocators[RECORDED_CPU];
    for (size_t i = 0; i < ADDRESS_COUNT; i++) {
        if (one_in(simulation, 2))
            cpu->sizes[i] = 0;
        cpu->is_hidden[i] = cpu->sizes[i] > 0;
    }
    simulation->allocators[RECORDED_SUMMED] = (struct allocator){0};
    simulation->allocators[RECORDED_SHARED] = (struct allocator){0};
}

static void add_restarts(struct simulation *simulation)
{
    struct recording *recording = simulation->recording;
    for (enum recorded_device device = 0; device < RECORDED_DEVICE_COUNT; device++) {
        *ARRAY_PUSH(recording->changes) = (struct recorded_change){
            .time = simulation->time - 1,
            .cycle = recording->cycles.count - 1,
            .device = device,
            .kind = ARRAY_LAST(recording->cycles).continues ? CHANGE_RESUMED : CHANGE_RESTARTED,
            .level = level_of(simulation, device),
            .reserved = UNKNOWN,
        };
    }
}

/* What the GPU did unseen shows only if it has an event in the cycle. If not, it stays as it was last seen.
 */
static void settle_gpu_restart(struct recording *recording, size_t place)
{
    struct recorded_change *changes = recording->changes.items;
    for (size_t i = place + 1; i < recording->changes.count; i++) {
        if (changes[i].device == RECORDED_GPU) {
            changes[place].reserved = changes[i].reserved;
            return;
        }
    }
    for (size_t i = 0; i < place; i++) {
        if (changes[i].device == RECORDED_GPU) {
            changes[place].level = changes[i].level;
            changes[place].reserved = changes[i].reserved;
        }
    }
}

static void record_cycle(struct simulation *simulation)
{
    struct recording *recording = simulation->recording;
    bool is_first = recording->cycles.count == 0;
    struct recorded_cycle cycle = {0};
    if (!is_first) {
        cycle.continues = one_in(simulation, 3);
        if (!cycle.continues)
            run_unseen(simulation);
        if (!one_in(simulation, 4))
            simulation->time += draw(simulation, LONGEST_GAP);
        if (!recording->has_one_clock)
            cycle.shift = (int64_t)draw(simulation, FIRST_TIME) - FIRST_TIME / 2;
    }
    cycle.start = simulation->time;
    buffer_printf(&cycle.text, "{\"baseTimeNanoseconds\":%" PRId64 ",\"traceEvents\":[\n",
                  CLOCK_BASE + cycle.shift);
    *ARRAY_PUSH(recording->cycles) = cycle;

    size_t restarts_place = recording->changes.count;
    if (!is_first)
        add_restarts(simulation);
    for (size_t i = 0; i < RECORDED_DEVICE_COUNT; i++)
        simulation->allocators[i].is_idle = one_in(simulation, 5);
    for (uint32_t left = 1 + draw(simulation, 3); left > 0; left--)
        record_step(simulation);
    buffer_add(&ARRAY_LAST(recording->cycles).text, "{\"ph\":\"M\"}]}");
    if (!is_first)
        settle_gpu_restart(recording, restarts_place + RECORDED_GPU);
}

static void simulate(struct recording *recording)
{
    struct simulation simulation = {.recording = recording, .time = FIRST_TIME};
    recording->has_one_clock = one_in(&simulation, 2);
    /* With a block that stays, no total of the CPU's own is 0. */
    recording->baselines[RECORDED_CPU] = draw_size(&simulation);
    recording->baselines[RECORDED_GPU] = draw_size(&simulation);
    for (size_t i = 0; i < RECORDED_DEVICE_COUNT; i++)
        simulation.allocators[i].total = recording->baselines[i];
    for (uint32_t left = 2 + draw(&simulation, 4); left > 0; left--)
        record_cycle(&simulation);
}

static void join_cycles(struct recording *recording)
{
    const char **texts = alloc_zeroed(recording->cycles.count + 1, sizeof *texts);
    for (size_t i = 0; i < recording->cycles.count; i++)
        texts[i] = buffer_text(&recording->cycles.items[i].text);
    recording->trace = spelled_join(texts);
    free(texts);
}

static void recording_free(struct recording *recording)
{
    ARRAY_EACH (cycle, recording->cycles)
        buffer_free(&cycle->text);
    free(recording->cycles.items);
    free(recording->steps.items);
    free(recording->changes.items);
    trace_free(&recording->trace);
}

void recording_check_random(void (*check)(struct recording *recording))
{
    for (current_seed = 1; current_seed <= RECORDING_COUNT; current_seed++) {
        struct recording recording = {.random = current_seed};
        simulate(&recording);
        join_cycles(&recording);
        check(&recording);
        recording_free(&recording);
    }
    current_seed = 0;
}

int recording_report_seed(void **state)
{
    if (current_seed != 0)
        print_error("It failed on the recording of seed %" PRIu64 ".\n", current_seed);
    current_seed = 0;
    return sandbox_leave(state);
}

int64_t recording_level(const struct recording *recording, enum recorded_device device, int64_t time)
{
    int64_t level = recording->baselines[device];
    ARRAY_EACH (change, recording->changes)
        if (change->device == device && change->time < time)
            level = change->level;
    return level;
}

int64_t recording_last_time(const struct recording *recording)
{
    int64_t last = 0;
    ARRAY_EACH (change, recording->changes)
        if (change->kind == CHANGE_REAL)
            last = change->time;
    return last;
}

struct window recording_random_window(struct recording *recording)
{
    int64_t start = recording->cycles.items[0].start;
    uint32_t length = (uint32_t)(ARRAY_LAST(recording->cycles).end - start);
    int64_t from = start + random_below(&recording->random, length);
    return (struct window){.from = from, .to = from + random_below(&recording->random, length)};
}
