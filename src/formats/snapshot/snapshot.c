#include "formats/snapshot/snapshot.h"

#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "formats/snapshot/pickle.h"
#include "formats/snapshot/playback.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef ARRAY(struct device_start) device_start_list;

bool snapshot_probe(struct slice head)
{
    return pickle_probe(head);
}

bool snapshot_is_likely(struct slice head)
{
    return pickle_probe(head) && contents_are_likely(head);
}

/* The rule for sizes */

/* The blocks at the dump whose sizes the rule does not explain. */
static int64_t count_unexplained(const struct snapshot_contents *contents, const struct rounding *rounding)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < contents->segments.count; i++) {
        struct item_range blocks = contents->all_segments.items[contents->segments.first + i].blocks;
        for (uint32_t place = 0; place < blocks.count; place++) {
            const struct dumped_block *block = &contents->blocks.items[blocks.first + place];
            if (block->state != BLOCK_FREE && block->requested > 0 &&
                !rounding_explains(rounding, block->requested, block->size))
                count++;
        }
    }
    return count;
}

/* Chooses the padding that explains more of the blocks, since no file says who wrote it and torch_npu pads
 * only on some chips. Returns the number of blocks that stay unexplained. */
static int64_t choose_padding(struct snapshot_contents *contents)
{
    struct rounding padded = contents->rounding;
    padded.padding = NPU_PADDING;
    int64_t with_padding = count_unexplained(contents, &padded);
    int64_t without = count_unexplained(contents, &contents->rounding);
    if (with_padding < without || (with_padding == without && contents->looks_like_npu))
        contents->rounding = padded;
    return MINIMUM(with_padding, without);
}

/* The devices */

/* Returns false and fills `error` if there are too many. */
static bool list_device(struct builder *builder, device_start_list *devices, int32_t id,
                        struct item_range history, struct error *error)
{
    uint16_t number;
    if (!builder_add_device(builder, (struct device_key){.type = DEVICE_TYPE_CUDA, .id = id}, &number, error))
        return false;
    if (number == devices->count)
        *ARRAY_PUSH(*devices) = (struct device_start){.device = id, .history = history};
    return true;
}

/* A device's place in the list is its number in the trace. */
static bool list_devices(struct builder *builder, const struct snapshot_contents *contents,
                         device_start_list *devices, struct error *error)
{
    for (uint32_t id = 0; id < contents->histories.count; id++) {
        struct item_range history = contents->all_histories.items[contents->histories.first + id];
        if (history.count > 0 && !list_device(builder, devices, (int32_t)id, history, error))
            return false;
    }
    for (uint32_t i = 0; i < contents->segments.count; i++) {
        int32_t id = contents->all_segments.items[contents->segments.first + i].device;
        if (!list_device(builder, devices, id, (struct item_range){0}, error))
            return false;
    }
    return true;
}

/* Returns UNKNOWN if there is no entry, or if any entry lacks a time. */
static int64_t find_start_time(const device_start_list *devices)
{
    int64_t earliest = UNKNOWN;
    ARRAY_EACH (device, *devices) {
        if (device->history.count == 0)
            continue;
        if (device->survey.first_time == UNKNOWN)
            return UNKNOWN;
        if (earliest == UNKNOWN || device->survey.first_time < earliest)
            earliest = device->survey.first_time;
    }
    return earliest;
}

/* Warnings */

static void warn(struct builder *builder, enum damage_cost cost, const char *consequence, const char *format,
                 ...) __attribute__((format(printf, 4, 5)));

static void warn(struct builder *builder, enum damage_cost cost, const char *consequence, const char *format,
                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = alloc_vprintf(format, arguments);
    va_end(arguments);
    builder_add_damage(builder, cost, cause, consequence);
    free(cause);
}

/* Returns why the history and the segments do not belong together. The caller frees it. */
static char *describe_mismatch(const struct device_start *device, int64_t level)
{
    if (level == device->dumped_level)
        return alloc_printf("they contradict each other in %s",
                            units_amount(device->contradictions, "place").text);
    struct short_text played = units_bytes(level);
    struct short_text dumped = units_bytes(device->dumped_level);
    if (strcmp(played.text, dumped.text) == 0)
        return alloc_printf("it ends %s away from what they hold",
                            units_bytes(llabs(level - device->dumped_level)).text);
    return alloc_printf("it ends at %s, and they hold %s", played.text, dumped.text);
}

static void warn_of_device(struct builder *builder, const struct device_start *device,
                           const struct playback_outcome *outcome, bool has_odd_sizes)
{
    if (device->contradictions > 0 || outcome->level != device->dumped_level) {
        char *reason = describe_mismatch(device, outcome->level);
        warn(builder, DAMAGE_LOSES_MEMORY,
             "its levels may be wrong, so dump it before recording is turned off, and skip no actions",
             "the history of cuda:%d does not lead to its segments: %s", device->device, reason);
        free(reason);
    } else if (outcome->misjudged > 0 || (has_odd_sizes && device->survey.counts[ACTION_ALLOC] > 0)) {
        warn(builder, DAMAGE_SUSPECTED, "sizes are estimates, but for the blocks that are live at the dump",
             "the blocks of cuda:%d do not follow PyTorch's rules for rounding and splitting",
             device->device);
    }
}

static void warn_of_missing_stacks(struct builder *builder, const device_start_list *devices)
{
    struct history_survey all = {0};
    ARRAY_EACH (device, *devices) {
        for (size_t action = 0; action < ACTION_COUNT; action++) {
            all.counts[action] += device->survey.counts[action];
            all.counts_with_stack[action] += device->survey.counts_with_stack[action];
        }
    }
    const char *remedy = "record with _record_memory_history(context=\"all\")";
    int64_t frees_with_stack =
        all.counts_with_stack[ACTION_FREE_REQUESTED] + all.counts_with_stack[ACTION_FREE_COMPLETED];
    if (all.counts[ACTION_ALLOC] > 0 && all.counts_with_stack[ACTION_ALLOC] == 0)
        warn(builder, DAMAGE_SUSPECTED, remedy,
             "its history has no stacks, so the blocks that it frees have no owners");
    else if (all.counts[ACTION_ALLOC] > 0 && all.counts[ACTION_FREE_REQUESTED] > 0 && frees_with_stack == 0)
        warn(builder, DAMAGE_SUSPECTED, remedy, "its frees have no stacks, so roles are an estimate");
}

/* What the snapshot lacks */

static void find_lacks(struct builder *builder, const device_start_list *devices,
                       const struct loop_spans *spans, int64_t start_time)
{
    size_t with_history = 0;
    bool has_lost_start = spans->has_earlier_step;
    /* Recording begins amid whatever runs at the time. */
    builder_cut_until(builder, MAXIMUM(start_time, 0));
    ARRAY_EACH (device, *devices) {
        if (device->history.count > 0)
            with_history++;
        if (!device->has_lost_start)
            continue;
        has_lost_start = true;
        /* Each device drops its entries by itself. */
        if (start_time != UNKNOWN)
            builder_cut_until(builder, device->survey.first_time);
    }
    bool has_events = false;
    ARRAY_EACH (device, builder_peek(builder)->devices)
        if (device->events > 0)
            has_events = true;
    if (!has_events)
        builder_add_lacks(builder, LACK_HISTORY);
    else if (has_lost_start)
        builder_add_lacks(builder, LACK_START);
    if (start_time == UNKNOWN && with_history > 1 && spans->optimizer_steps.count > 0)
        builder_add_lacks(builder, LACK_STEP_TIMES);
}

/* Reading the file */

static bool playback_devices(const struct playback_stage *stage, const struct snapshot_contents *contents,
                             device_start_list *devices, bool has_odd_sizes, struct error *error)
{
    struct extent history = {0};
    for (size_t number = 0; number < devices->count; number++) {
        struct device_start *device = &devices->items[number];
        struct playback_outcome outcome;
        if (!playback_history(stage, (uint16_t)number, device, &outcome, error))
            return false;
        warn_of_device(stage->builder, device, &outcome, has_odd_sizes);
        extent_add(&history, stage->start_time, outcome.end_time);
        builder_count_events(stage->builder, device->history.count);
    }
    loop_spans_finish(stage->spans, contents, history, stage->has_clock);
    builder_add_work(stage->builder, history);
    return true;
}

static bool load_devices(struct builder *builder, struct snapshot_contents *contents, unsigned wants,
                         device_start_list *devices, struct error *error)
{
    if (contents->segments.count == 0) {
        error_set(error, "it is a memory snapshot without segments, so no level can be known");
        error_advise(error,
                     "dump it while the process holds CUDA memory, and without backend:cudaMallocAsync");
        return false;
    }
    bool has_odd_sizes = choose_padding(contents) > 0;
    if (!list_devices(builder, contents, devices, error))
        return false;
    ARRAY_EACH (device, *devices)
        if (!rewind_history(contents, device, error))
            return false;

    int64_t start_time = find_start_time(devices);
    struct loop_spans spans = loop_spans_open(builder);
    struct allocator_info allocator = {.settings = contents->settings};
    if (wants & WANT_LAYOUT) {
        ARRAY_EACH (pool, contents->pools.list)
            *ARRAY_PUSH(allocator.pools) = *pool;
    }
    struct user_labels labels = {.builder = builder, .texts = &contents->texts};
    struct playback_stage stage = {
        .builder = builder,
        .entries = &contents->entries,
        .stacks = stack_loader_new(builder, contents),
        .labels = &labels,
        .spans = &spans,
        .allocator = wants & WANT_LAYOUT ? &allocator : NULL,
        .has_clock = start_time != UNKNOWN,
        .start_time = MAXIMUM(start_time, 0),
    };
    if (!stage.has_clock)
        builder_note_no_clock(builder);
    bool is_replayed = playback_devices(&stage, contents, devices, has_odd_sizes, error);
    if (stage.allocator)
        builder_set_layout(builder, &allocator);
    stack_loader_free(stage.stacks);
    user_labels_free(&labels);
    find_lacks(builder, devices, &spans, start_time);
    loop_spans_free(&spans);
    if (wants & WANT_FRAMES)
        warn_of_missing_stacks(builder, devices);
    return is_replayed && entry_list_check(&contents->entries, error);
}

bool snapshot_read(struct builder *builder, struct source *source, const struct read_options *options,
                   struct error *error)
{
    struct snapshot_contents contents = {0};
    bool is_read = contents_read(source, options->wants & WANT_SPANS, &contents, error);
    if (is_read && contents.has_more)
        warn(builder, DAMAGE_LOSES_MEMORY, "only the first is read, so dump each into a file of its own",
             "more bytes follow the snapshot, perhaps another one");
    if (is_read && source_is_cut(source))
        warn(builder, DAMAGE_LOSES_MEMORY, "copy it again to be sure", "its compressed data is cut short");
    device_start_list devices = {0};
    if (is_read)
        is_read = load_devices(builder, &contents, options->wants, &devices, error);
    ARRAY_EACH (device, devices)
        rewind_free(device);
    free(devices.items);
    contents_free(&contents);
    return is_read;
}
