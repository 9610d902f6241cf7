#include "formats/snapshot/snapshot.h"

#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "formats/snapshot/pickle.h"
#include "formats/snapshot/playback.h"
#include "model/device_choice.h"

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
    struct rounding padded = contents->settings.rounding;
    padded.padding = NPU_PADDING;
    int64_t with_padding = count_unexplained(contents, &padded);
    int64_t without = count_unexplained(contents, &contents->settings.rounding);
    if (with_padding < without || (with_padding == without && contents->looks_like_npu))
        contents->settings.rounding = padded;
    return MINIMUM(with_padding, without);
}

/* The devices */

static int32_t find_device_type(const struct snapshot_contents *contents)
{
    if (contents->device_type != DEVICE_TYPE_CPU)
        return contents->device_type;
    bool is_npu = contents->looks_like_npu || contents->settings.rounding.padding == NPU_PADDING;
    return is_npu ? DEVICE_TYPE_PRIVATE_USE : DEVICE_TYPE_CUDA;
}

/* Returns false and fills `error` if there are too many. */
static bool list_device(struct builder *builder, device_start_list *devices, struct device_key key,
                        struct item_range history, struct error *error)
{
    uint16_t number;
    if (!builder_add_device(builder, key, &number, error))
        return false;
    if (number == devices->count)
        *ARRAY_PUSH(*devices) =
            (struct device_start){.device = key.id, .is_pinned = device_is_pinned(key), .history = history};
    return true;
}

/* A device's place in the list is its number in the trace. */
static bool list_devices(struct builder *builder, const struct snapshot_contents *contents,
                         device_start_list *devices, struct error *error)
{
    struct device_key key = {.type = find_device_type(contents)};
    for (uint32_t id = 0; id < contents->histories.count; id++) {
        struct item_range history = contents->all_histories.items[contents->histories.first + id];
        key.id = (int32_t)id;
        if (history.count > 0 && !list_device(builder, devices, key, history, error))
            return false;
    }
    for (uint32_t i = 0; i < contents->segments.count; i++) {
        key.id = contents->all_segments.items[contents->segments.first + i].device;
        if (!list_device(builder, devices, key, (struct item_range){0}, error))
            return false;
    }
    if (contents->host_segments.count == 0 && contents->host_history.count == 0)
        return true;
    return list_device(builder, devices, (struct device_key){.type = DEVICE_TYPE_PINNED},
                       contents->host_history, error);
}

/* Pinned memory has a history of its own, which can start and end at other times than the GPUs'. To record it
 * must change neither their steps nor a verdict on them. */
static void weigh_devices(device_start_list *devices, const char *choice)
{
    bool has_gpu = false;
    bool has_gpu_history = false;
    bool has_pinned = false;
    ARRAY_EACH (device, *devices) {
        if (device->is_pinned)
            has_pinned = true;
        else
            has_gpu = true;
        if (!device->is_pinned && device->history.count > 0)
            has_gpu_history = true;
    }
    bool names_pinned = has_pinned && choice && device_choice_includes(choice, DEVICE_NAME_OF_PINNED);
    ARRAY_EACH (device, *devices) {
        device->shows_loop = !device->is_pinned || !has_gpu_history;
        if (device->is_pinned)
            device->is_judged = names_pinned || !has_gpu;
        else
            device->is_judged = !names_pinned || device_choice_includes_gpus(choice);
    }
}

/* Returns UNKNOWN if there is no entry, or if any entry lacks a time. */
static int64_t find_start_time(const device_start_list *devices, bool only_of_loop)
{
    int64_t earliest = UNKNOWN;
    ARRAY_EACH (device, *devices) {
        if (device->history.count == 0 || (only_of_loop && !device->shows_loop))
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

static void warn_of_device(struct builder *builder, const char *name, const struct device_start *device,
                           const struct playback_outcome *outcome, bool has_odd_sizes)
{
    if (device->contradictions > 0 || outcome->level != device->dumped_level) {
        char *reason = describe_mismatch(device, outcome->level);
        warn(builder, device->is_judged ? DAMAGE_LOSES_MEMORY : DAMAGE_SUSPECTED,
             "its levels may be wrong, so dump it before recording is turned off, and skip no actions",
             "the history of %s does not lead to its segments: %s", name, reason);
        free(reason);
    } else if (outcome->misjudged > 0 || (has_odd_sizes && device->survey.counts[ACTION_ALLOC] > 0)) {
        warn(builder, DAMAGE_SUSPECTED, "sizes are estimates, but for the blocks that are live at the dump",
             "the blocks of %s do not follow PyTorch's rules for rounding and splitting", name);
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

/* Whether devices of that kind are judged, and none of them has an event. */
static bool lacks_events(const struct trace *trace, const device_start_list *devices, bool is_pinned)
{
    bool is_judged = false;
    for (size_t i = 0; i < devices->count; i++) {
        if (devices->items[i].is_pinned != is_pinned || !devices->items[i].is_judged)
            continue;
        if (trace->devices.items[i].events > 0)
            return false;
        is_judged = true;
    }
    return is_judged;
}

static void find_lacks(struct builder *builder, const device_start_list *devices,
                       const struct loop_spans *spans, int64_t start_time)
{
    size_t with_history = 0;
    bool has_lost_start = spans->has_earlier_step;
    /* Recording begins amid whatever runs at the time. */
    builder_cut_until(builder, MAXIMUM(start_time, 0));
    ARRAY_EACH (device, *devices) {
        if (device->history.count > 0 && device->shows_loop)
            with_history++;
        if (!device->has_lost_start || !device->is_judged)
            continue;
        has_lost_start = true;
        /* Each device drops its entries by itself. */
        if (start_time != UNKNOWN)
            builder_cut_until(builder, device->survey.first_time);
    }
    const struct trace *trace = builder_peek(builder);
    if (lacks_events(trace, devices, false) || lacks_events(trace, devices, true))
        builder_add_lacks(builder, LACK_HISTORY);
    else if (has_lost_start)
        builder_add_lacks(builder, LACK_START);
    if (start_time == UNKNOWN && with_history > 1 && spans->optimizer_steps.count > 0)
        builder_add_lacks(builder, LACK_STEP_TIMES);
}

/* Reading the file */

static bool playback_devices(const struct playback_stage *stage, const struct snapshot_contents *contents,
                             device_start_list *devices, int64_t loop_start, bool has_odd_sizes,
                             struct error *error)
{
    struct extent history = {0};
    for (size_t number = 0; number < devices->count; number++) {
        struct device_start *device = &devices->items[number];
        struct playback_outcome outcome;
        if (!playback_history(stage, (uint16_t)number, device, &outcome, error))
            return false;
        const char *name = builder_peek(stage->builder)->devices.items[number].name;
        warn_of_device(stage->builder, name, device, &outcome, has_odd_sizes && !device->is_pinned);
        if (device->shows_loop)
            extent_add(&history, loop_start, MAXIMUM(outcome.end_time, loop_start));
        builder_count_events(stage->builder, device->history.count);
    }
    loop_spans_finish(stage->spans, contents, history, stage->has_clock);
    builder_add_work(stage->builder, history);
    return true;
}

static bool load_devices(struct builder *builder, struct snapshot_contents *contents,
                         const struct read_options *options, device_start_list *devices, struct error *error)
{
    unsigned wants = options->wants;
    if (contents->segments.count == 0 && contents->host_segments.count == 0) {
        error_set(error, "it is a memory snapshot without segments, so no level can be known");
        error_advise(error,
                     "dump it while the process holds CUDA memory, and without backend:cudaMallocAsync");
        return false;
    }
    bool has_odd_sizes = choose_padding(contents) > 0;
    if (!list_devices(builder, contents, devices, error))
        return false;
    weigh_devices(devices, options->devices);
    ARRAY_EACH (device, *devices)
        if (!rewind_history(contents, device, error) || !entry_list_check(&contents->entries, error))
            return false;

    int64_t start_time = find_start_time(devices, false);
    int64_t loop_start = start_time == UNKNOWN ? UNKNOWN : find_start_time(devices, true);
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
    bool is_replayed =
        playback_devices(&stage, contents, devices, MAXIMUM(loop_start, 0), has_odd_sizes, error);
    if (stage.allocator)
        builder_set_layout(builder, &allocator);
    stack_loader_free(stage.stacks);
    user_labels_free(&labels);
    find_lacks(builder, devices, &spans, loop_start);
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
    if (is_read && contents.has_faulty_host_part)
        warn(builder, DAMAGE_SUSPECTED, "pinned memory is left out",
             "its host_segments or host_traces are not as PyTorch writes them");
    device_start_list devices = {0};
    if (is_read)
        is_read = load_devices(builder, &contents, options, &devices, error);
    ARRAY_EACH (device, devices)
        rewind_free(device);
    free(devices.items);
    contents_free(&contents);
    return is_read;
}
