#include "fit/recorded.h"

#include "blocks/passes.h"
#include "blocks/replay.h"

#include <stdlib.h>

struct device_reader {
    struct recorded_device *result; /* NULL for a device that is not wanted */
    /* This gives the number of each live block by its serial, or with a layout by its address. */
    struct map live;
    /* In a GPU's trace, the keys of these are the addresses at which live blocks start and segments end. */
    struct map block_starts;
    struct map segment_ends;
    int64_t reserved;
    /* Each rise of `reserved` votes: 1 for expandable segments, -1 for ordinary ones, 0 if both explain it.
     */
    int64_t expandable_lead;
    int64_t older;        /* the replay's, before its latest change */
    uint32_t latest_site; /* of the latest block that is no gradient */

    /* These are of the present cycle. Its older blocks come to light as they are freed. */
    uint32_t cycle;
    size_t cycle_start;  /* the place of its first event */
    uint32_t first_rest; /* the number of the ORIGIN_OLDER_REST of the first role; the others follow it */
    ARRAY(struct insertion) older_births;

    struct segments segments;
};

struct reader {
    const struct trace *trace;
    struct replay replay;
    uint32_t first_step;
    uint32_t *site_hashes; /* by site */
    uint16_t *pools;       /* by the trace's number of a pool */
    struct device_reader *devices;
};

/* What the trace as a whole gives */

/* A script may be copied or edited between the runs, so a call counts only by its function's name. */
static uint32_t *hash_sites(const struct sites *sites)
{
    uint32_t *hashes = alloc_zeroed(sites->list.count, sizeof *hashes);
    for (size_t i = 1; i < sites->list.count; i++) {
        const struct site *site = &sites->list.items[i];
        struct slice name = names_slice(&sites->trace->names, site->name);
        struct frame_parts parts;
        if (pytorch_split_frame(name.data, &parts))
            name = parts.function;
        else if (site->is_wrapper)
            name = pytorch_phase_name(name.data);
        uint64_t key[] = {hashes[site->parent], names_hash(name), 0};
        /* The nodes of all layers have the same names. */
        if (site->kind == FRAME_NODE && site->module != NAME_NONE)
            key[2] = names_hash(names_slice(&sites->trace->names, site->module));
        hashes[i] = (uint32_t)names_hash((struct slice){.data = (const char *)key, .length = sizeof key});
    }
    return hashes;
}

static struct slice class_of(const struct sites *sites, const struct module_call *call)
{
    return pytorch_module_class(names_text(&sites->trace->names, call->name));
}

static void list_calls(const struct sites *sites, struct recorded_device *device)
{
    ARRAY_EACH (call, sites->calls)
        if (time_range_length(call->backward) > 0)
            names_add(&device->classes, class_of(sites, call));
    if (names_count(&device->classes) == 0)
        return;
    uint32_t *classes = alloc_zeroed(sites->calls.count, sizeof *classes);
    bool *is_around_own_class = alloc_zeroed(sites->calls.count, sizeof *is_around_own_class);
    for (size_t i = 0; i < sites->calls.count; i++) {
        classes[i] = names_find(&device->classes, class_of(sites, &sites->calls.items[i]));
        uint32_t around = sites->calls.items[i].parent;
        while (around != NO_CALL && classes[around] != classes[i])
            around = sites->calls.items[around].parent;
        if (around != NO_CALL)
            is_around_own_class[around] = true;
    }
    for (size_t i = 0; i < sites->calls.count; i++) {
        if (classes[i] == NAME_NONE || is_around_own_class[i])
            continue;
        *ARRAY_PUSH(device->calls) = sites->calls.items[i];
        ARRAY_LAST(device->calls).name = classes[i];
    }
    free(classes);
    free(is_around_own_class);
}

static void find_blocks_of_tensors(const struct sites *sites, struct recorded_device *device)
{
    struct history *history = &device->history;
    struct map live = {0}; /* from an address to its block */
    size_t place = 0;
    ARRAY_EACH (tensor, sites->tensors) {
        for (; place < history->events.count && history->events.items[place].time < tensor->call.to;
             place++) {
            const struct history_event *event = &history->events.items[place];
            if (event->kind == EVENT_EMPTY_CACHE)
                continue;
            const struct history_block *block = history_block_at(history, place);
            if (history_is_free(event))
                map_remove(&live, block->address);
            else if (event->kind == EVENT_ALLOCATE && block->origin == ORIGIN_RECORDED &&
                     history_role_is_forward(block->role))
                map_put(&live, block->address, event->block);
        }
        uint32_t block = map_get(&live, tensor->address);
        if (block == MAP_NONE)
            continue;
        if (tensor->kind == TENSOR_CACHED) {
            history->blocks.items[block].is_of_cache = true;
        } else {
            *ARRAY_PUSH(device->tensors) = *tensor;
            ARRAY_LAST(device->tensors).block = block;
        }
    }
    map_free(&live);
}

/* A window that ends before the trace's second step is a first step alone too, if it has all of the first. */
static void find_lone_step(const struct block_log *log, struct window window, struct lone_step *step)
{
    const struct forward_passes *forward = &log->sites.forward_passes;
    int64_t from = forward->list.count > 0 ? forward->list.items[0].from : -LATEST_TIME;
    bool is_whole = !window_cuts_memory(log->trace, window);
    if (!is_whole && from < window.from)
        return;
    struct passes passes;
    passes_open(&passes, log->trace);
    passes_at(&passes, window.to);
    const struct optimizer_steps *optimizer = &passes.optimizer;
    bool is_alone = optimizer->may_be_first;
    int64_t end = passes.backward_until;
    ARRAY_EACH (optimizer_step, optimizer->list)
        if (optimizer_step->range.to <= window.to + 1)
            end = MAXIMUM(end, optimizer_step->range.to);
    if (!is_whole)
        is_alone = passes.backward_until > from && end > passes.backward_until &&
                   optimizer->list.items[0].range.from >= passes.backward_until;
    if (is_alone) {
        *step = (struct lone_step){
            .is_present = true,
            .range = {.from = from, .to = MAXIMUM(end, passes.last_zeroing.to)},
            .zeroing = passes.last_zeroing.from,
            .backward_end = passes.backward_until,
            .keeps_gradients = passes_keep_gradients(&passes),
        };
        ARRAY_EACH (pass, forward->list)
            *ARRAY_PUSH(step->passes) = (struct time_range){.from = pass->from, .to = pass->to};
    }
    passes_close(&passes);
}

/* A block can change sides between small and large with its size, so here both have one number. */
static uint16_t *number_pools(const struct trace *trace)
{
    uint16_t *numbers = alloc_zeroed(trace->allocator.pools.count, sizeof *numbers);
    struct names keys = {0};
    for (size_t i = 0; i < trace->allocator.pools.count; i++) {
        const struct pool *pool = &trace->allocator.pools.items[i];
        struct pool_id id = pool_id_is_known(pool->id) ? pool->id : (struct pool_id){0};
        const uint64_t key[] = {(uint64_t)id.first, (uint64_t)id.second, pool->stream};
        uint32_t number = names_add(&keys, (struct slice){.data = (const char *)key, .length = sizeof key});
        numbers[i] = (uint16_t)MINIMUM(number, UINT16_MAX);
    }
    names_free(&keys);
    return numbers;
}

/* Blocks and events */

static void add_event(struct device_reader *device, int64_t time, enum event_kind kind, uint32_t block)
{
    *ARRAY_PUSH(device->result->history.events) =
        (struct history_event){.time = time, .block = block, .kind = kind};
}

static uint32_t add_block(struct device_reader *device, struct history_block block)
{
    *ARRAY_PUSH(device->result->history.blocks) = block;
    return (uint32_t)device->result->history.blocks.count - 1;
}

static uint32_t add_older_block(struct device_reader *device, struct history_block block)
{
    block.site = device->cycle * HISTORY_ROLES + block.role;
    block.owner = NAME_NONE;
    block.phase = NAME_NONE;
    uint32_t number = add_block(device, block);
    *ARRAY_PUSH(device->older_births) =
        (struct insertion){.place = (uint32_t)device->cycle_start, .block = number, .kind = EVENT_ALLOCATE};
    return number;
}

/* With a layout, every older block is known, and nothing is left for the rests. */
static void start_cycle(struct device_reader *device, const struct device_totals *totals)
{
    device->cycle++;
    device->cycle_start = device->result->history.events.count;
    device->first_rest = (uint32_t)device->result->history.blocks.count;
    device->older = totals->older;
    int64_t left = totals->level;
    for (size_t role = 0; role < HISTORY_ROLES; role++) {
        int64_t size = role == OLDER_ROLE ? MAXIMUM(left, 0) : totals->roles[role];
        left -= size;
        if (device->result->allocator.has_layout)
            size = 0;
        add_older_block(
            device, (struct history_block){
                        .size = size, .requested = size, .role = (uint8_t)role, .origin = ORIGIN_OLDER_REST});
    }
}

/* The next cycle starts with older memory of its own, so all that there is goes here. */
static void end_cycle(struct device_reader *device, const struct replay *replay)
{
    int64_t time = replay->change.event.time;
    ARRAY_EACH (block, replay->died) {
        uint32_t number = map_remove(&device->live, block->serial);
        if (number != MAP_NONE)
            add_event(device, time, EVENT_FREE, number);
    }
    for (uint32_t role = 0; role < HISTORY_ROLES; role++)
        add_event(device, time, EVENT_FREE, device->first_rest + role);
    add_event(device, time, EVENT_EMPTY_CACHE, 0);
}

static void free_older_block(const struct reader *reader, struct device_reader *device, int64_t size,
                             uint8_t role)
{
    struct history_block *rest = &device->result->history.blocks.items[device->first_rest + role];
    size = MINIMUM(size, rest->size);
    if (size == 0)
        return;
    rest->size -= size;
    rest->requested = rest->size;
    struct history_block block = {
        .size = size,
        .requested = size,
        .step = reader->replay.step - reader->first_step,
        .role = role,
        .origin = ORIGIN_OLDER,
        .may_have_rest = !device->result->has_requests && size > LARGEST_SMALL_BLOCK,
    };
    add_event(device, reader->replay.change.event.time, EVENT_FREE, add_older_block(device, block));
}

static uint16_t pool_at(const struct device_reader *device, uint64_t address)
{
    const struct segment *segment = segments_find(&device->segments, address);
    return segment ? (uint16_t)segment->pool : 0;
}

/* A block keeps a rest only where its gap ends: at another block, or at the end of a segment. Segments from
 * before the trace are known only by how the device aligns them. */
static bool may_have_rest(const struct device_reader *device, const struct block *block)
{
    uint64_t end = block->address + (uint64_t)block->size;
    if (device->result->has_requests || block->size <= LARGEST_SMALL_BLOCK)
        return false;
    return block->address == 0 || end % SMALL_PAGE == 0 || map_get(&device->block_starts, end) != MAP_NONE ||
           map_get(&device->segment_ends, end) != MAP_NONE;
}

/* Notes what the code that made a block says of its growth, and of its fate under checkpointing. */
static void note_code(const struct trace *trace, const struct site *site, struct history_block *block)
{
    if (site->op == NAME_NONE)
        return;
    const char *outer_op = names_text(&trace->names, site->outer_op);
    if (block->role == ROLE_ACTIVATIONS)
        block->may_be_cast_weight = pytorch_is_autocast(names_text(&trace->names, site->op), outer_op);
    if (block->role == ROLE_BACKWARD_TEMPORARIES)
        block->node_saves_no_input = pytorch_node_saves_no_input(outer_op);
    if (block->role == ROLE_BACKWARD_TEMPORARIES || block->role == ROLE_FORWARD_TEMPORARIES)
        block->may_be_workspace = pytorch_may_take_workspace(names_text(&trace->names, site->op));
    if (history_role_is_forward(block->role) && site->user_call != NAME_NONE)
        block->is_of_cache = pytorch_is_cache_frame(names_text(&trace->names, site->user_call));
}

/* Two operators of one kind in a row are told apart only by the code that called them. */
static bool is_same_operator(const struct site *site, const struct site *other)
{
    return site->outer_op == other->outer_op && site->module == other->module && site->call == other->call;
}

static void add_birth(const struct reader *reader, struct device_reader *device)
{
    const struct block *born = reader->replay.born;
    struct history_block block = {
        .size = born->size,
        .requested = born->requested,
        .address = born->address,
        .site = reader->site_hashes[born->location.site],
        .owner = born->owner,
        .phase = born->location.phase,
        .step = born->step - reader->first_step,
        .pool = pool_at(device, born->address),
        .role = (uint8_t)born->role,
        .origin = ORIGIN_RECORDED,
        .may_have_rest = may_have_rest(device, born),
    };
    if (!device->result->has_requests)
        map_put(&device->block_starts, born->address, 0);
    const struct site *sites = reader->replay.log->sites.list.items;
    note_code(reader->trace, &sites[born->location.site], &block);
    /* A recording gives each gradient a site of its own. */
    if (born->role != ROLE_GRADIENTS) {
        block.starts_operator = !is_same_operator(&sites[born->location.site], &sites[device->latest_site]);
        device->latest_site = born->location.site;
    }
    uint32_t number = add_block(device, block);
    map_put(&device->live, device->result->allocator.has_layout ? born->address : born->serial, number);
    add_event(device, born->birth, EVENT_ALLOCATE, number);
}

/* Takes the frees of the replay's latest change, in a trace without a layout. */
static void follow_frees(const struct reader *reader, struct device_reader *device)
{
    const struct replay *replay = &reader->replay;
    const struct device_totals *totals = &replay->devices[replay->change.event.device];
    if (replay->change.kind == CHANGE_RESTARTED) {
        end_cycle(device, replay);
        map_free(&device->block_starts);
        start_cycle(device, totals);
        return;
    }
    ARRAY_EACH (block, replay->died) {
        uint32_t number = map_remove(&device->live, block->serial);
        map_remove(&device->block_starts, block->address);
        if (number == MAP_NONE)
            free_older_block(reader, device, block->size, (uint8_t)block->role);
        else
            add_event(device, replay->change.event.time, EVENT_FREE, number);
    }
    if (totals->older < device->older)
        free_older_block(reader, device, device->older - totals->older, OLDER_ROLE);
    device->older = totals->older;
}

/* A snapshot's layout */

static void note_mapping(struct allocator_start *start, const struct segment *pages, bool is_small)
{
    struct start_pool *pool = &start->pools.items[pages->pool];
    uint64_t *first = is_small ? &pool->first_small_page : &pool->first_large_page;
    if (*first == 0 || pages->start < *first)
        *first = pages->start;
    start->is_expandable = true;
}

static void open_layout(const struct reader *reader, struct device_reader *device, uint32_t number)
{
    const struct trace *trace = reader->trace;
    struct allocator_start *start = &device->result->allocator;
    for (size_t i = 0; i < trace->allocator.pools.count; i++) {
        struct pool_id id = trace->allocator.pools.items[i].id;
        uint64_t stream = trace->allocator.pools.items[i].stream;
        if (reader->pools[i] == start->pools.count)
            *ARRAY_PUSH(start->pools) = (struct start_pool){
                .stream = stream, .is_private = pool_id_is_known(id) && !pool_id_is_default(id)};
    }
    ARRAY_EACH (older, trace->older.segments) {
        if (older->device != number)
            continue;
        struct segment segment = older->segment;
        bool is_small = trace->allocator.pools.items[segment.pool].is_small;
        segment.pool = reader->pools[segment.pool];
        *ARRAY_PUSH(start->segments) = (struct start_segment){.segment = segment, .is_small = is_small};
        segments_add(&device->segments, segment);
        if (segment.is_expandable)
            note_mapping(start, &segment, is_small);
    }

    struct map roles = {0};
    ARRAY_EACH (block, reader->replay.devices[number].slots)
        map_put(&roles, block->address, block->role);
    ARRAY_EACH (older, trace->older.blocks) {
        if (older->device != number)
            continue;
        uint32_t role = map_get(&roles, older->address);
        struct history_block block = {
            .size = older->size,
            .requested = older->requested == UNKNOWN ? older->size : older->requested,
            .address = older->address,
            .pool = pool_at(device, older->address),
            .role = (uint8_t)(role == MAP_NONE ? OLDER_ROLE : role),
            .origin = ORIGIN_OLDER,
        };
        uint32_t added = add_older_block(device, block);
        map_put(&device->live, older->address, added);
        if (older->is_pending)
            *ARRAY_PUSH(device->older_births) =
                (struct insertion){.block = added, .kind = EVENT_FREE_PENDING};
    }
    map_free(&roles);
}

/* Takes any record of a snapshot but an allocation. */
static void follow_layout(const struct reader *reader, struct device_reader *device,
                          const struct record *record)
{
    struct history *history = &device->result->history;
    uint64_t address = record->memory.address;
    if (record->kind == RECORD_SEGMENT || record->kind == RECORD_MAPPING) {
        struct segment segment = segments_follow(&device->segments, record, reader->pools[record->pool]);
        if (segment.is_expandable)
            note_mapping(&device->result->allocator, &segment,
                         reader->trace->allocator.pools.items[record->pool].is_small);
        return;
    }
    uint32_t number = map_get(&device->live, address);
    if (number == MAP_NONE)
        return;
    if (record->kind == RECORD_MEMORY && record->memory.bytes < 0) {
        if (history->blocks.items[number].origin == ORIGIN_OLDER)
            history->blocks.items[number].step = reader->replay.step - reader->first_step;
        add_event(device, record->time, EVENT_FREE_PENDING, number);
    } else if (record->kind == RECORD_RELEASE) {
        map_remove(&device->live, address);
        struct history_event *last = history->events.count > 0 ? &ARRAY_LAST(history->events) : NULL;
        if (last && last->kind == EVENT_FREE_PENDING && last->block == number)
            last->kind = EVENT_FREE;
        else
            add_event(device, record->time, EVENT_FREE_COMPLETED, number);
    }
}

/* A trace does not name the allocator's settings. But an ordinary segment has the size that its first block
 * asks for, while an expandable one gains whole pages. */
static void note_rise(struct device_reader *device, const struct record *event, int64_t rise)
{
    map_put(&device->segment_ends, event->memory.address + (uint64_t)rise, 0);
    bool is_segment = rise == rounding_segment_size(event->memory.bytes, false);
    bool is_pages = rise % LARGE_PAGE == 0 && rise <= rounding_segment_size(event->memory.bytes, true);
    if (event->memory.bytes > LARGEST_SMALL_BLOCK && is_pages != is_segment)
        device->expandable_lead += is_pages ? 1 : -1;
}

static int64_t largest_segment_for(const struct record *event)
{
    int64_t bytes = event->memory.bytes;
    return bytes > 0 ? MAXIMUM(rounding_segment_size(bytes, false), rounding_segment_size(bytes, true)) : 0;
}

/* No file says that the cache was emptied, but only that can lower what is reserved. */
static void follow_reserved(struct device_reader *device, const struct record *event, int64_t reserved)
{
    const struct history *history = &device->result->history;
    bool is_told = history->events.count > 0 && ARRAY_LAST(history->events).kind == EVENT_EMPTY_CACHE;
    if (reserved < device->reserved && !is_told)
        add_event(device, event->time, EVENT_EMPTY_CACHE, 0);
    if (reserved > device->reserved && device->reserved != UNKNOWN && !device->result->has_requests)
        note_rise(device, event, reserved - device->reserved);
    /* Unless the cache was empty, the first event finds more reserved than its own segment. */
    if (device->reserved == UNKNOWN && !device->result->allocator.has_layout &&
        reserved > largest_segment_for(event))
        device->result->allocator.is_known = false;
    device->reserved = reserved;
    device->result->peak_reserved = MAXIMUM(device->result->peak_reserved, reserved);
}

/* The whole reading */

static bool has_caching_allocator(struct device_key key)
{
    return key.type == DEVICE_TYPE_CUDA || key.type == DEVICE_TYPE_HIP || key.type == DEVICE_TYPE_XPU ||
           key.type == DEVICE_TYPE_PRIVATE_USE;
}

static void open_device(const struct reader *reader, uint32_t number, struct window window,
                        struct recorded_device *result)
{
    const struct trace *trace = reader->trace;
    struct device_reader *device = &reader->devices[number];
    *device = (struct device_reader){.result = result, .reserved = UNKNOWN};
    result->is_on_cpu = device_is_cpu(trace->devices.items[number].key);
    result->is_cached = has_caching_allocator(trace->devices.items[number].key);
    result->has_requests = !result->is_cached || trace->has.layout;
    result->allocator.rounding = trace->allocator.settings.rounding;
    result->allocator.has_layout = trace->has.layout && result->is_cached && window.from == WINDOW_WHOLE.from;
    result->allocator.is_known = result->allocator.has_layout || reader->replay.devices[number].level == 0;
    start_cycle(device, &reader->replay.devices[number]);
    if (result->allocator.has_layout)
        open_layout(reader, device, number);
    else
        result->allocator.is_expandable = trace->allocator.settings.expandable_segments;
    if (result->allocator.pools.count == 0)
        *ARRAY_PUSH(result->allocator.pools) = (struct start_pool){0};
}

static void close_device(struct reader *reader, uint32_t number, struct window window)
{
    struct device_reader *device = &reader->devices[number];
    struct recorded_device *result = device->result;
    struct history_edit edit = history_edit_open(&result->history);
    ARRAY_EACH (birth, device->older_births)
        history_edit_insert(&edit, birth->place, birth->kind, birth->block);
    struct history whole = history_edit_close(&edit);
    history_free(&result->history);
    result->history = whole;
    if (device->expandable_lead > 0) {
        result->allocator.is_expandable = true;
        /* The allocator splits every gap of such a segment. */
        ARRAY_EACH (block, result->history.blocks)
            block->may_have_rest = false;
    }

    const struct block_log *log = reader->replay.log;
    result->owners = reader->replay.devices[number].owner_names;
    reader->replay.devices[number].owner_names = (struct names){0};
    for (uint32_t i = 0; i < names_count(&log->sites.texts); i++)
        names_add(&result->phases, names_slice(&log->sites.texts, i));
    uint32_t last_step = reader->first_step;
    block_log_pass_steps(log, window.to + 1, &last_step);
    result->step_count = last_step - reader->first_step;
    list_calls(&log->sites, result);
    find_blocks_of_tensors(&log->sites, result);
    find_lone_step(log, window, &result->lone_step);

    map_free(&device->live);
    map_free(&device->block_starts);
    map_free(&device->segment_ends);
    free(device->older_births.items);
    segments_free(&device->segments);
}

/* Returns false if a device has too many blocks. `levels` may be NULL, and else stands where the replay does.
 */
static bool follow_window(struct reader *reader, struct levels *levels,
                          const struct recorded_request *request)
{
    const struct replay *replay = &reader->replay;
    while (replay_step(&reader->replay, request->window.to)) {
        struct change change = {0};
        if (levels)
            levels_step(levels, LATEST_TIME, &change);
        uint16_t number = replay->change.event.device;
        struct device_reader *device = &reader->devices[number];
        if (!device->result)
            continue;
        if (levels && device->result->is_cached)
            follow_reserved(device, &change.event, levels->now[number].reserved);
        if (device->result->allocator.has_layout)
            follow_layout(reader, device, &change.event);
        else
            follow_frees(reader, device);
        if (replay->born)
            add_birth(reader, device);
        if (device->result->history.blocks.count > request->most_blocks)
            return false;
    }
    return true;
}

bool recorded_read(struct block_log *log, const struct recorded_request *request,
                   struct recorded_device *devices)
{
    struct trace *trace = log->trace;
    struct window window = request->window;
    struct reader reader = {
        .trace = trace,
        .site_hashes = hash_sites(&log->sites),
        .pools = number_pools(trace),
        .devices = alloc_zeroed(trace->devices.count, sizeof *reader.devices),
    };
    replay_open(&reader.replay, log, (struct replay_options){.by = request->by});
    replay_skip(&reader.replay, window.from - 1);
    block_log_pass_steps(log, window.from, &reader.first_step);
    bool is_any_cached = false;
    for (size_t i = 0; i < request->count; i++) {
        open_device(&reader, request->numbers[i], window, &devices[i]);
        if (devices[i].is_cached)
            is_any_cached = true;
    }

    /* The log has neither what is reserved nor the segments, so a walk over the levels keeps pace with it. */
    struct levels levels;
    if (is_any_cached) {
        levels_open(&levels, trace);
        levels_skip_to(&levels, window.from);
    }
    bool fits = follow_window(&reader, is_any_cached ? &levels : NULL, request);
    if (is_any_cached)
        levels_close(&levels);

    for (size_t i = 0; i < request->count; i++)
        close_device(&reader, request->numbers[i], window);
    replay_close(&reader.replay);
    free(reader.site_hashes);
    free(reader.pools);
    free(reader.devices);
    return fits;
}

void recorded_free(struct recorded_device *device)
{
    history_free(&device->history);
    names_free(&device->owners);
    names_free(&device->phases);
    free(device->lone_step.passes.items);
    free(device->calls.items);
    free(device->tensors.items);
    names_free(&device->classes);
    free(device->allocator.segments.items);
    free(device->allocator.pools.items);
}
