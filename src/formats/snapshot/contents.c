/* The pickle shows each dict and list once it has its items, and nothing of where it will go. So a dict is
 * told by its keys, and a list by its items. What does not fit becomes PICKLE_OTHER, as do all containers
 * around it; that is an error only if the snapshot's own lists turn out to be among them. */
#include "formats/snapshot/contents.h"

#include "base/decimal.h"
#include "base/names.h"
#include "base/text.h"
#include "base/units.h"
#include "base/unknown.h"
#include "formats/snapshot/fx_traces.h"
#include "formats/snapshot/pickle.h"
#include "model/device.h"
#include "model/limits.h"
#include "store/record.h"

#include <stdlib.h>

/* The keys and values that mean something in a snapshot. They are added first to the pickle's texts, so the
 * number of such a text is its `enum word`. */

enum word {
    WORD_SEGMENTS,
    WORD_DEVICE_TRACES,
    WORD_ANNOTATIONS,
    WORD_HOST_SEGMENTS,
    WORD_HOST_TRACES,

    WORD_DEVICE,
    WORD_ADDRESS,
    WORD_TOTAL_SIZE,
    WORD_IS_EXPANDABLE,
    WORD_SEGMENT_TYPE,
    WORD_SEGMENT_POOL_ID,
    WORD_STREAM,
    WORD_SMALL,
    WORD_BLOCKS,
    WORD_SIZE,
    WORD_REQUESTED_SIZE,
    WORD_STATE,
    WORD_HISTORY,
    WORD_REAL_SIZE,
    WORD_ALLOCATED,
    WORD_INACTIVE,

    WORD_ACTION,
    WORD_ADDR,
    WORD_DEVICE_FREE,
    WORD_TIME,
    WORD_POOL_ID,
    WORD_USER_METADATA,
    WORD_ALLOC,
    WORD_FREE_REQUESTED,
    WORD_FREE_COMPLETED,
    WORD_SEGMENT_ALLOC,
    WORD_SEGMENT_FREE,
    WORD_SEGMENT_MAP,
    WORD_SEGMENT_UNMAP,
    WORD_OOM,

    WORD_FRAMES,
    WORD_NAME,
    WORD_FILENAME,
    WORD_LINE,
    WORD_FX_NODE_NAME,
    WORD_FX_TRACE,
    WORD_GENERATED_FILE,
    WORD_STAGE,
    WORD_START,

    WORD_ALLOC_CONF,
    WORD_CUDA_ALLOC_CONF,
    WORD_HIP_HOST_REGISTER,
    WORD_EXPANDABLE_SEGMENTS,
    WORD_MAX_SPLIT_SIZE,
    WORD_ONE, /* the first key of the setting roundup_power2_divisions */
    WORD_COUNT,
};

/* Adds the words to the empty `texts`. */
static inline void add_words(struct names *texts)
{
    static const char *const words[WORD_COUNT] = {
        [WORD_SEGMENTS] = "segments",
        [WORD_DEVICE_TRACES] = "device_traces",
        [WORD_ANNOTATIONS] = "external_annotations",
        [WORD_HOST_SEGMENTS] = "host_segments",
        [WORD_HOST_TRACES] = "host_traces",
        [WORD_DEVICE] = "device",
        [WORD_ADDRESS] = "address",
        [WORD_TOTAL_SIZE] = "total_size",
        [WORD_IS_EXPANDABLE] = "is_expandable",
        [WORD_SEGMENT_TYPE] = "segment_type",
        [WORD_SEGMENT_POOL_ID] = "segment_pool_id",
        [WORD_STREAM] = "stream",
        [WORD_SMALL] = "small",
        [WORD_BLOCKS] = "blocks",
        [WORD_SIZE] = "size",
        [WORD_REQUESTED_SIZE] = "requested_size",
        [WORD_STATE] = "state",
        [WORD_HISTORY] = "history",
        [WORD_REAL_SIZE] = "real_size",
        [WORD_ALLOCATED] = "active_allocated",
        [WORD_INACTIVE] = "inactive",
        [WORD_ACTION] = "action",
        [WORD_ADDR] = "addr",
        [WORD_DEVICE_FREE] = "device_free",
        [WORD_TIME] = "time_us",
        [WORD_POOL_ID] = "pool_id",
        [WORD_USER_METADATA] = "user_metadata",
        [WORD_ALLOC] = "alloc",
        [WORD_FREE_REQUESTED] = "free_requested",
        [WORD_FREE_COMPLETED] = "free_completed",
        [WORD_SEGMENT_ALLOC] = "segment_alloc",
        [WORD_SEGMENT_FREE] = "segment_free",
        [WORD_SEGMENT_MAP] = "segment_map",
        [WORD_SEGMENT_UNMAP] = "segment_unmap",
        [WORD_OOM] = "oom",
        [WORD_FRAMES] = "frames",
        [WORD_NAME] = "name",
        [WORD_FILENAME] = "filename",
        [WORD_LINE] = "line",
        [WORD_FX_NODE_NAME] = "fx_node_name",
        [WORD_FX_TRACE] = "fx_original_trace",
        [WORD_GENERATED_FILE] = "<eval_with_key>",
        [WORD_STAGE] = "stage",
        [WORD_START] = "START",
        [WORD_ALLOC_CONF] = "PYTORCH_ALLOC_CONF",
        [WORD_CUDA_ALLOC_CONF] = "PYTORCH_CUDA_ALLOC_CONF",
        [WORD_HIP_HOST_REGISTER] = "pinned_use_hip_host_register",
        [WORD_EXPANDABLE_SEGMENTS] = "expandable_segments",
        [WORD_MAX_SPLIT_SIZE] = "max_split_size",
        [WORD_ONE] = "1",
    };
    for (size_t i = 0; i < WORD_COUNT; i++)
        names_add(texts, slice_of(words[i]));
}

/* What dicts and lists are recognised as */

enum { NANOSECONDS_IN_A_MICROSECOND = 1000 };

/* The number of one thing is its place in its list, and that of several is an item_range. */
enum tag {
    TAG_FRAME = PICKLE_FIRST_SHAREABLE_TAG,
    TAG_FX_TRACE, /* a frame that stands for those of its original trace */
    TAG_STACK,
    TAG_POOL_ID,

    TAG_ENTRY = PICKLE_FIRST_UNSHARED_TAG,
    TAG_ENTRIES,
    TAG_HISTORIES,
    TAG_BLOCK,
    TAG_BLOCKS,
    TAG_SEGMENT,
    TAG_SEGMENTS,
    TAG_ANNOTATION,
    TAG_ANNOTATIONS,
    TAG_BLOCK_HISTORY, /* PyTorch 2.0's record of who had a block, or a list of those; its number is the stack
                        */
    TAG_SNAPSHOT,
};

struct assembler {
    struct snapshot_contents *contents;
    bool keeps_stacks;
    struct fx_traces fx_traces;
    const char *faulty_part; /* of the snapshot's top dict; NULL if none is */
};

/* The items of one dict whose keys are words. */
struct fields {
    uint64_t present; /* a bit for each word */
    const struct pickle_value *values[WORD_COUNT];
};

_Static_assert(WORD_COUNT <= 64, "a word is a bit of `present`");

static int64_t pack_range(struct item_range range)
{
    return (int64_t)((uint64_t)range.count << 32 | range.first);
}

static struct item_range unpack_range(int64_t number)
{
    return (struct item_range){.first = (uint32_t)number, .count = (uint32_t)((uint64_t)number >> 32)};
}

static void become(struct pickle_value *value, uint16_t tag, int64_t number)
{
    value->tag = tag;
    value->number = number;
}

/* Fields */

static bool has(const struct fields *fields, enum word key)
{
    return fields->present & (UINT64_C(1) << key);
}

/* Returns UNKNOWN if the key is absent, or if its value has another tag. */
static int64_t number_of(const struct fields *fields, enum word key, uint16_t tag)
{
    if (!has(fields, key) || fields->values[key]->tag != tag)
        return UNKNOWN;
    return fields->values[key]->number;
}

/* Returns UNKNOWN if the key is absent, or if its value is not a possible size. */
static int64_t size_of(const struct fields *fields, enum word key)
{
    int64_t size = number_of(fields, key, PICKLE_INTEGER);
    return size >= 0 && size <= SNAPSHOT_LARGEST_SIZE ? size : UNKNOWN;
}

/* Returns false if it is no address, or too high for anything to lie there. */
static bool find_address(const struct fields *fields, enum word key, uint64_t *address)
{
    int64_t number = number_of(fields, key, PICKLE_INTEGER);
    *address = (uint64_t)number;
    return number != UNKNOWN && *address <= UINT64_MAX - 4 * (uint64_t)SNAPSHOT_LARGEST_SIZE;
}

static int64_t time_of(const struct fields *fields)
{
    int64_t microseconds = number_of(fields, WORD_TIME, PICKLE_INTEGER);
    /* The limit lies in the year 2093, and leaves room for the nanoseconds that playback.c adds. */
    if (microseconds < 0 || microseconds >= (LATEST_TIME - LATEST_TIME / 40) / NANOSECONDS_IN_A_MICROSECOND)
        return UNKNOWN;
    return microseconds * NANOSECONDS_IN_A_MICROSECOND;
}

static uint32_t stack_of(const struct fields *fields)
{
    int64_t stack = number_of(fields, WORD_FRAMES, TAG_STACK);
    if (stack == UNKNOWN)
        stack = number_of(fields, WORD_HISTORY, TAG_BLOCK_HISTORY);
    return stack == UNKNOWN ? NO_STACK : (uint32_t)stack;
}

static uint64_t stream_of(const struct fields *fields)
{
    int64_t stream = number_of(fields, WORD_STREAM, PICKLE_INTEGER);
    return stream == UNKNOWN ? 0 : (uint64_t)stream;
}

static uint32_t label_of(const struct fields *fields, const struct names *texts)
{
    int64_t text = number_of(fields, WORD_USER_METADATA, PICKLE_TEXT);
    return text == UNKNOWN || names_slice(texts, (uint32_t)text).length == 0 ? NAME_NONE : (uint32_t)text;
}

/* An absent list is an empty one. Returns false if the value is neither empty nor such a list. */
static bool find_range(const struct fields *fields, enum word key, enum tag tag, struct item_range *range)
{
    *range = (struct item_range){0};
    if (!has(fields, key) || fields->values[key]->tag == PICKLE_EMPTY_LIST)
        return true;
    *range = unpack_range(fields->values[key]->number);
    return fields->values[key]->tag == tag;
}

/* Dicts. Each function leaves one that it cannot use as it is. */

static enum action action_of(const struct fields *fields)
{
    switch (number_of(fields, WORD_ACTION, PICKLE_TEXT)) {
    case WORD_ALLOC:
        return ACTION_ALLOC;
    case WORD_FREE_REQUESTED:
        return ACTION_FREE_REQUESTED;
    case WORD_FREE_COMPLETED:
        return ACTION_FREE_COMPLETED;
    case WORD_SEGMENT_ALLOC:
        return ACTION_SEGMENT_ALLOC;
    case WORD_SEGMENT_FREE:
        return ACTION_SEGMENT_FREE;
    case WORD_SEGMENT_MAP:
        return ACTION_SEGMENT_MAP;
    case WORD_SEGMENT_UNMAP:
        return ACTION_SEGMENT_UNMAP;
    case WORD_OOM:
        return ACTION_OOM;
    default:
        return ACTION_OTHER;
    }
}

/* An entry does not say whether it is about small blocks, but its size does. */
static bool is_about_small_blocks(enum action action, int64_t size)
{
    switch (action) {
    case ACTION_SEGMENT_ALLOC:
    case ACTION_SEGMENT_FREE:
        return size == SMALL_PAGE;
    case ACTION_SEGMENT_MAP:
    case ACTION_SEGMENT_UNMAP:
        return size % LARGE_PAGE != 0;
    default:
        return size <= LARGEST_SMALL_BLOCK;
    }
}

static uint32_t pool_of(struct pools *pools, const struct fields *fields, enum action action, int64_t size)
{
    if (action == ACTION_FREE_REQUESTED || action == ACTION_FREE_COMPLETED)
        return 0;
    int64_t id = number_of(fields, WORD_POOL_ID, TAG_POOL_ID);
    return pools_add(pools, (struct pool){
                                .id = id == UNKNOWN ? POOL_ID_UNKNOWN : pools_id(pools, (uint32_t)id),
                                .stream = stream_of(fields),
                                .is_small = is_about_small_blocks(action, size),
                            });
}

static void add_entry(struct assembler *assembler, const struct fields *fields, struct pickle_value *dict)
{
    enum action action = action_of(fields);
    int64_t size = size_of(fields, WORD_SIZE);
    uint64_t address = 0;
    if (action == ACTION_OOM) {
        /* A request may be absurd, which is why it failed. */
        size = number_of(fields, WORD_SIZE, PICKLE_INTEGER);
        address = (uint64_t)size_of(fields, WORD_DEVICE_FREE);
        if (size < 0)
            return;
    } else if (action != ACTION_OTHER) {
        if (size == UNKNOWN || !find_address(fields, WORD_ADDR, &address))
            return;
    }
    struct snapshot_contents *contents = assembler->contents;
    become(dict, TAG_ENTRY, (int64_t)contents->entries.count);
    *entry_list_push(&contents->entries) = (struct entry){
        .time = time_of(fields),
        .address = address,
        .size = size,
        .stack = stack_of(fields),
        .label = assembler->keeps_stacks ? label_of(fields, &contents->texts) : NAME_NONE,
        .pool = pool_of(&contents->pools, fields, action, size),
        .action = action,
    };
}

static void add_frame(struct assembler *assembler, const struct fields *fields, struct pickle_value *dict)
{
    int64_t file = number_of(fields, WORD_FILENAME, PICKLE_TEXT);
    int64_t function = number_of(fields, WORD_NAME, PICKLE_TEXT);
    become(dict, TAG_FRAME, IGNORED_FRAME);
    if (!assembler->keeps_stacks || file == UNKNOWN || function == UNKNOWN)
        return;
    struct snapshot_contents *contents = assembler->contents;
    int64_t trace = number_of(fields, WORD_FX_TRACE, PICKLE_TEXT);
    if (trace != UNKNOWN) {
        uint32_t place =
            fx_traces_add(&assembler->fx_traces, &contents->stacks, &contents->texts, (uint32_t)trace);
        if (place != MAP_NONE) {
            become(dict, TAG_FX_TRACE, place);
            return;
        }
    }
    /* Its file is named by a hash. It gets the name that FX otherwise gives, which marks generated code. */
    if (has(fields, WORD_FX_NODE_NAME))
        file = WORD_GENERATED_FILE;
    struct call_frame frame = {
        .file = (uint32_t)file,
        .function = (uint32_t)function,
        .line = MAXIMUM(number_of(fields, WORD_LINE, PICKLE_INTEGER), 0),
    };
    dict->number = call_stacks_add_frame(&contents->stacks, &contents->texts, frame);
}

static enum block_state state_of(const struct fields *fields)
{
    switch (number_of(fields, WORD_STATE, PICKLE_TEXT)) {
    case WORD_ALLOCATED:
        return BLOCK_ALLOCATED;
    case WORD_INACTIVE:
        return BLOCK_FREE;
    default:
        /* Versions of PyTorch spell this state in two ways. */
        return BLOCK_PENDING;
    }
}

static void add_block(struct snapshot_contents *contents, const struct fields *fields,
                      struct pickle_value *dict)
{
    struct dumped_block block = {
        .size = size_of(fields, WORD_SIZE),
        .requested = size_of(fields, WORD_REQUESTED_SIZE),
        .stack = stack_of(fields),
        .state = state_of(fields),
        .has_frames = number_of(fields, WORD_FRAMES, TAG_STACK) != UNKNOWN,
    };
    if (block.size <= 0)
        return;
    become(dict, TAG_BLOCK, (int64_t)contents->blocks.count);
    *ARRAY_PUSH(contents->blocks) = block;
}

static void add_segment(struct snapshot_contents *contents, const struct fields *fields,
                        struct pickle_value *dict)
{
    struct dumped_segment dumped = {.segment.is_expandable =
                                        number_of(fields, WORD_IS_EXPANDABLE, PICKLE_INTEGER) > 0};
    int64_t device = number_of(fields, WORD_DEVICE, PICKLE_INTEGER);
    int64_t size = size_of(fields, WORD_TOTAL_SIZE);
    if (device < DEVICE_ID_OF_CPU || device > INT32_MAX || size <= 0)
        return;
    if (!find_address(fields, WORD_ADDRESS, &dumped.segment.start) ||
        !find_range(fields, WORD_BLOCKS, TAG_BLOCKS, &dumped.blocks))
        return;
    dumped.device = (int32_t)device;
    dumped.has_frames = number_of(fields, WORD_FRAMES, TAG_STACK) != UNKNOWN;
    dumped.segment.end = dumped.segment.start + (uint64_t)size;
    struct pool pool = {.stream = stream_of(fields),
                        .is_small = number_of(fields, WORD_SEGMENT_TYPE, PICKLE_TEXT) == WORD_SMALL};
    int64_t pool_id = number_of(fields, WORD_SEGMENT_POOL_ID, TAG_POOL_ID);
    if (pool_id != UNKNOWN)
        pool.id = pools_id(&contents->pools, (uint32_t)pool_id);
    dumped.segment.pool = pools_add(&contents->pools, pool);
    if (has(fields, WORD_SEGMENT_POOL_ID) && has(fields, WORD_SEGMENT_TYPE))
        contents->looks_like_npu = fields->values[WORD_SEGMENT_POOL_ID] < fields->values[WORD_SEGMENT_TYPE];
    become(dict, TAG_SEGMENT, (int64_t)contents->all_segments.count);
    *ARRAY_PUSH(contents->all_segments) = dumped;
}

static void add_annotation(struct snapshot_contents *contents, const struct fields *fields,
                           struct pickle_value *dict)
{
    int64_t name = number_of(fields, WORD_NAME, PICKLE_TEXT);
    if (name == UNKNOWN)
        return;
    become(dict, TAG_ANNOTATION, (int64_t)contents->all_annotations.count);
    *ARRAY_PUSH(contents->all_annotations) = (struct annotation){
        .time = time_of(fields),
        .name = (uint32_t)name,
        .is_start = number_of(fields, WORD_STAGE, PICKLE_TEXT) == WORD_START,
    };
}

/* {"1": 0, "2": 4, "4": 4, ...}: from that many MiB on, so many divisions. */
static void set_divisions(struct snapshot_contents *contents, const struct pickle_value *items, size_t count)
{
    for (size_t i = 0; i < count; i += 2) {
        int64_t mebibytes;
        if (items[i].tag == PICKLE_TEXT && items[i + 1].tag == PICKLE_INTEGER &&
            decimal_integer(names_slice(&contents->texts, (uint32_t)items[i].number), &mebibytes))
            rounding_set_divisions(&contents->settings.rounding, mebibytes, items[i + 1].number);
    }
}

static void read_settings(struct snapshot_contents *contents, const struct fields *fields)
{
    struct allocator_settings *settings = &contents->settings;
    settings->rounding.max_split_size = MAXIMUM(size_of(fields, WORD_MAX_SPLIT_SIZE), 0);
    settings->expandable_segments = number_of(fields, WORD_EXPANDABLE_SEGMENTS, PICKLE_INTEGER) > 0;

    if (has(fields, WORD_HIP_HOST_REGISTER))
        contents->device_type = DEVICE_TYPE_HIP;
    else if (has(fields, WORD_CUDA_ALLOC_CONF))
        contents->device_type = DEVICE_TYPE_CUDA;
    else if (has(fields, WORD_ALLOC_CONF) && !has(fields, WORD_MAX_SPLIT_SIZE))
        contents->device_type = DEVICE_TYPE_XPU;

    enum word variable = has(fields, WORD_CUDA_ALLOC_CONF) ? WORD_CUDA_ALLOC_CONF : WORD_ALLOC_CONF;
    int64_t text = number_of(fields, variable, PICKLE_TEXT);
    if (text != UNKNOWN) {
        struct slice start = names_slice(&contents->texts, (uint32_t)text);
        start.length = MINIMUM(start.length, sizeof settings->text);
        struct buffer repaired = {0};
        text_repair(&repaired, start);
        text_copy_fitting(settings->text, sizeof settings->text, buffer_text(&repaired));
        buffer_free(&repaired);
    }
}

static bool are_on_devices(const struct snapshot_contents *contents, struct item_range segments)
{
    for (uint32_t i = 0; i < segments.count; i++)
        if (contents->all_segments.items[segments.first + i].device == DEVICE_ID_OF_CPU)
            return false;
    return true;
}

static void read_top_dict(struct assembler *assembler, const struct fields *fields, struct pickle_value *dict)
{
    struct snapshot_contents *contents = assembler->contents;
    assembler->faulty_part = NULL;
    if (!find_range(fields, WORD_ANNOTATIONS, TAG_ANNOTATIONS, &contents->annotations))
        assembler->faulty_part = "external_annotations";
    if (!find_range(fields, WORD_DEVICE_TRACES, TAG_HISTORIES, &contents->histories))
        assembler->faulty_part = "device_traces";
    if (!find_range(fields, WORD_SEGMENTS, TAG_SEGMENTS, &contents->segments) ||
        !are_on_devices(contents, contents->segments))
        assembler->faulty_part = "segments";
    contents->has_faulty_host_part =
        !find_range(fields, WORD_HOST_SEGMENTS, TAG_SEGMENTS, &contents->host_segments) ||
        !find_range(fields, WORD_HOST_TRACES, TAG_ENTRIES, &contents->host_history);
    if (contents->has_faulty_host_part) {
        contents->host_segments = (struct item_range){0};
        contents->host_history = (struct item_range){0};
    }
    become(dict, TAG_SNAPSHOT, 0);
}

/* This stands apart, so that the check after each container is inlined. */
static bool refuse_long_lists(struct error *error)
{
    error_set(error, "it has more than %s blocks, segments and annotations, which is the limit",
              units_count((int64_t)run_limits.dumped_items).text);
    error_advise(error, "dump it with torch.cuda.memory._dump_snapshot, after fewer steps");
    return false;
}

static bool check_lists(const struct snapshot_contents *contents, struct error *error)
{
    size_t count = contents->blocks.count + contents->all_segments.count + contents->all_annotations.count +
                   contents->all_histories.count;
    return count <= run_limits.dumped_items || refuse_long_lists(error);
}

static bool fill_dict(void *context, struct pickle_value *dict, const struct pickle_value *items,
                      size_t count, struct error *error)
{
    struct assembler *assembler = context;
    struct snapshot_contents *contents = assembler->contents;
    /* Python gives up to a thousand items at once, which is more than any of a snapshot's dicts has. */
    bool is_first_filling = dict->tag == PICKLE_EMPTY_DICT;
    become(dict, PICKLE_OTHER, 0);
    if (!is_first_filling)
        return true;

    struct fields fields;
    fields.present = 0;
    for (size_t i = 0; i < count; i += 2) {
        if (items[i].tag != PICKLE_TEXT || items[i].number >= WORD_COUNT)
            continue;
        fields.present |= UINT64_C(1) << items[i].number;
        fields.values[items[i].number] = &items[i + 1];
    }

    if (has(&fields, WORD_ACTION))
        add_entry(assembler, &fields, dict);
    else if (has(&fields, WORD_FILENAME))
        add_frame(assembler, &fields, dict);
    else if (has(&fields, WORD_STATE))
        add_block(contents, &fields, dict);
    else if (has(&fields, WORD_REAL_SIZE))
        become(dict, TAG_BLOCK_HISTORY, stack_of(&fields));
    else if (has(&fields, WORD_BLOCKS))
        add_segment(contents, &fields, dict);
    else if (has(&fields, WORD_STAGE))
        add_annotation(contents, &fields, dict);
    else if (has(&fields, WORD_ONE))
        set_divisions(contents, items, count);
    else if (has(&fields, WORD_MAX_SPLIT_SIZE) || has(&fields, WORD_EXPANDABLE_SEGMENTS))
        read_settings(contents, &fields);
    else if (has(&fields, WORD_SEGMENTS) || has(&fields, WORD_DEVICE_TRACES))
        read_top_dict(assembler, &fields, dict);
    return entry_list_check(&contents->entries, error) && check_lists(contents, error);
}

/* Lists */

static bool fill_stack(struct assembler *assembler, struct pickle_value *list,
                       const struct pickle_value *items, size_t count)
{
    if (list->tag != PICKLE_EMPTY_LIST && list->tag != TAG_STACK)
        return false;
    list->tag = TAG_STACK;
    if (!assembler->keeps_stacks)
        return true;
    struct call_stacks *stacks = &assembler->contents->stacks;
    call_stacks_start(stacks, (uint32_t)list->number);
    for (size_t i = 0; i < count; i++) {
        if (items[i].tag == TAG_FRAME) {
            call_stacks_extend(stacks, (uint32_t)items[i].number);
        } else if (items[i].tag == TAG_FX_TRACE) {
            const struct fx_trace *trace = &assembler->fx_traces.list.items[items[i].number];
            for (size_t place = 0; place < MOST_FX_FRAMES; place++)
                call_stacks_extend(stacks, trace->frames[place]);
        } else {
            return false;
        }
    }
    list->number = call_stacks_finish(stacks);
    return true;
}

/* Returns false unless the item is the first of the list, or follows the last. */
static bool extend_range(struct pickle_value *list, enum tag tag, int64_t place)
{
    if (list->tag == PICKLE_EMPTY_LIST)
        become(list, (uint16_t)tag, pack_range((struct item_range){.first = (uint32_t)place}));
    struct item_range range = unpack_range(list->number);
    if (list->tag != tag || place != (int64_t)range.first + range.count || place == UINT32_MAX)
        return false;
    range.count++;
    list->number = pack_range(range);
    return true;
}

static bool add_item(struct snapshot_contents *contents, struct pickle_value *list,
                     const struct pickle_value *item)
{
    switch (item->tag) {
    case TAG_ENTRY:
        return extend_range(list, TAG_ENTRIES, item->number);
    case TAG_BLOCK:
        return extend_range(list, TAG_BLOCKS, item->number);
    case TAG_SEGMENT:
        return extend_range(list, TAG_SEGMENTS, item->number);
    case TAG_ANNOTATION:
        return extend_range(list, TAG_ANNOTATIONS, item->number);
    case TAG_ENTRIES:
    case PICKLE_EMPTY_LIST:
        *ARRAY_PUSH(contents->all_histories) = unpack_range(item->number);
        return extend_range(list, TAG_HISTORIES, (int64_t)contents->all_histories.count - 1);
    case TAG_BLOCK_HISTORY:
        /* The first is the block's present owner. */
        if (list->tag == PICKLE_EMPTY_LIST)
            become(list, TAG_BLOCK_HISTORY, item->number);
        return true;
    default:
        return false;
    }
}

static bool is_pool_id(const struct pickle_value *items, size_t count)
{
    return count == 2 && items[0].tag == PICKLE_INTEGER && items[0].number >= 0 &&
           items[1].tag == PICKLE_INTEGER;
}

static bool fill_list(void *context, struct pickle_value *list, const struct pickle_value *items,
                      size_t count, struct error *error)
{
    struct assembler *assembler = context;
    bool fits = true;
    if (items[0].tag == TAG_FRAME || items[0].tag == TAG_FX_TRACE)
        fits = fill_stack(assembler, list, items, count);
    else if (list->tag == PICKLE_EMPTY_LIST && is_pool_id(items, count))
        become(list, TAG_POOL_ID,
               pools_add_id(&assembler->contents->pools,
                            (struct pool_id){.first = items[0].number, .second = items[1].number}));
    else
        for (size_t i = 0; i < count && fits; i++)
            fits = add_item(assembler->contents, list, &items[i]);
    if (!fits)
        become(list, PICKLE_OTHER, 0);
    return check_lists(assembler->contents, error);
}

/* Reading the file */

bool contents_are_likely(struct slice head)
{
    /* A word such as "segments" may stand anywhere in other data, but is a snapshot's first. */
    enum { ROOM_FOR_FIRST_KEY = 32 };
    struct slice start = {.data = head.data, .length = MINIMUM(head.length, ROOM_FOR_FIRST_KEY)};
    return slice_holds(start, "segments") || slice_holds(head, "device_traces") ||
           slice_holds(head, "allocated_size");
}

static bool check_root(const struct assembler *assembler, struct pickle_value root, struct error *error)
{
    if (root.tag == TAG_SEGMENTS) {
        assembler->contents->segments = unpack_range(root.number);
        if (are_on_devices(assembler->contents, assembler->contents->segments))
            return true;
    }
    if (root.tag == TAG_SNAPSHOT && !assembler->faulty_part)
        return true;
    if (root.tag == TAG_SNAPSHOT)
        error_set(error,
                  "its %s are not as PyTorch writes them: an item lacks a key, has an impossible value, or "
                  "stands there twice",
                  assembler->faulty_part);
    else
        error_set(error, "it is a Python pickle, but not of a CUDA memory snapshot");
    error_advise(error, "write one with torch.cuda.memory._dump_snapshot");
    return false;
}

bool contents_read(struct source *source, bool keeps_stacks, struct snapshot_contents *contents,
                   struct error *error)
{
    add_words(&contents->texts);
    struct assembler assembler = {.contents = contents, .keeps_stacks = keeps_stacks};
    struct pickle_reader reader = {
        .fill_list = fill_list,
        .fill_dict = fill_dict,
        .context = &assembler,
        .texts = &contents->texts,
    };
    /* Any other pickle is read only so far, to name what it holds if that is code. */
    struct slice head = source_head(source);
    bool is_likely = contents_are_likely(head);
    if (!is_likely)
        reader.most_bytes = head.length;

    struct pickle_result result = {0};
    bool is_read = pickle_read(source, &reader, &result, error);
    fx_traces_free(&assembler.fx_traces);
    contents->has_more = result.has_more;
    if (is_read || result.is_left_unread)
        is_read = check_root(&assembler, result.root, error);
    if (!is_read)
        error->foreign = !is_likely;
    return is_read;
}

void contents_free(struct snapshot_contents *contents)
{
    names_free(&contents->texts);
    call_stacks_free(&contents->stacks);
    pools_free(&contents->pools);
    entry_list_free(&contents->entries);
    free(contents->blocks.items);
    free(contents->all_segments.items);
    free(contents->all_histories.items);
    free(contents->all_annotations.items);
}
