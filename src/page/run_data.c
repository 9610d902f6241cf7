#include "page/run_data.h"

#include "base/map.h"
#include "base/order.h"
#include "base/text.h"
#include "blocks/match.h"
#include "memory/samples.h"
#include "json/writer.h"

#include <inttypes.h>
#include <stdlib.h>

/* A page of one run, with its script and its summary, then stays under 5 MB. */
enum { BUDGET_OF_ONE_RUN = 4700000, MOST_FULL_BUDGETS = 3 };

/* What a moment takes in a typical trace, with its share of the blocks. */
enum { BYTES_OF_A_MOMENT = 400, FEWEST_MOMENTS = 64 };

/* Of more steps or cycles, a picture could show none singly. */
enum { MOST_SPANS = 4096 };

enum { WIDEST_TEXT = 200 };

struct encoder {
    const struct samples *samples;
    struct json_writer *json;
    bool has_stacks;
    struct page_data *data;
    bool *is_listed_owner;    /* by the samples' number of a text: whether `data` has it among its owners */
    int64_t *held_before;     /* by the same: scratch space, which is all 0 between moments */
    struct map numbers;       /* from the samples' number of a text to the page's */
    ARRAY(uint32_t) texts;    /* the reverse */
    struct map frame_numbers; /* from the samples' number of a frame to the page's */
    ARRAY(uint32_t) frames;   /* the reverse */
};

size_t run_data_budget(size_t run_count)
{
    return BUDGET_OF_ONE_RUN * MINIMUM(run_count, MOST_FULL_BUDGETS) / run_count;
}

/* Only texts that something refers to go into the page. */
static void write_text_number(struct encoder *encoder, uint32_t text)
{
    if (text == NAME_NONE) {
        json_write_integer(encoder->json, -1);
        return;
    }
    if (map_get(&encoder->numbers, text) == MAP_NONE) {
        map_put(&encoder->numbers, text, (uint32_t)encoder->texts.count);
        *ARRAY_PUSH(encoder->texts) = text;
    }
    json_write_integer(encoder->json, map_get(&encoder->numbers, text));
}

static void write_owner(struct encoder *encoder, uint32_t text)
{
    write_text_number(encoder, text);
    if (encoder->is_listed_owner[text])
        return;
    encoder->is_listed_owner[text] = true;
    names_add(&encoder->data->owners, names_slice(&encoder->samples->texts, text));
    *ARRAY_PUSH(encoder->data->owner_texts) = map_get(&encoder->numbers, text);
}

static void write_frame_number(struct encoder *encoder, uint32_t frame)
{
    if (frame == NAME_NONE || !encoder->has_stacks) {
        json_write_integer(encoder->json, -1);
        return;
    }
    if (map_get(&encoder->frame_numbers, frame) == MAP_NONE) {
        map_put(&encoder->frame_numbers, frame, (uint32_t)encoder->frames.count);
        *ARRAY_PUSH(encoder->frames) = frame;
    }
    json_write_integer(encoder->json, map_get(&encoder->frame_numbers, frame));
}

static void write_integer_or_null(struct json_writer *json, int64_t number)
{
    if (number == UNKNOWN)
        json_write_null(json);
    else
        json_write_integer(json, number);
}

/* Devices */

/* Most owners hold the same from one moment to the next, so only the others are written. `before` is NULL at
 * a device's first moment. */
static void write_changed_owners(struct encoder *encoder, const struct live_memory *live,
                                 const struct live_memory *before)
{
    struct json_writer *json = encoder->json;
    int64_t *held = encoder->held_before;
    size_t earlier_count = before ? before->listed_count : 0;
    for (size_t i = 0; i < earlier_count; i++)
        held[before->owners[i].owner] = before->owners[i].bytes;

    json_begin_array(json);
    for (size_t i = 0; i < live->listed_count; i++) {
        struct owner_share share = live->owners[i];
        if (held[share.owner] != share.bytes) {
            write_owner(encoder, share.owner);
            json_write_integer(json, share.bytes);
        }
        held[share.owner] = 0;
    }
    for (size_t i = 0; i < earlier_count; i++) {
        uint32_t owner = before->owners[i].owner;
        if (held[owner] != 0) {
            write_owner(encoder, owner);
            json_write_integer(json, 0);
        }
        held[owner] = 0;
    }
    json_end_array(json);
}

static void write_live_memory(struct encoder *encoder, const struct live_memory *live,
                              const struct live_memory *before)
{
    struct json_writer *json = encoder->json;
    write_text_number(encoder, live->phase);
    write_text_number(encoder, live->cause);
    json_write_integer(json, live->older);
    json_begin_array(json);
    for (size_t role = 0; role < ROLE_COUNT; role++)
        json_write_integer(json, live->roles[role]);
    json_end_array(json);

    json_write_integer(json, live->owner_count);
    write_changed_owners(encoder, live, before);
}

static void write_range(struct encoder *encoder, const struct device_samples *device, size_t place)
{
    const struct event_range *range = &device->ranges.items[place];
    const struct live_memory *live = &device->live.items[place];
    struct json_writer *json = encoder->json;
    json_begin_array(json);
    json_write_integer(json, range->time);
    json_write_integer(json, range->time - range->from);
    json_write_integer(json, range->to - range->time);
    json_write_integer(json, range->allocations);
    json_write_integer(json, range->events);
    json_write_integer(json, range->level);
    json_write_integer(json, range->level - range->lowest);
    json_write_integer(json, range->level - range->last);
    json_write_integer(json, MAXIMUM(range->reserved, 0));
    json_write_integer(json, range->bytes);
    write_live_memory(encoder, live, place > 0 ? live - 1 : NULL);
    json_end_array(json);
}

typedef bool moment_test(const struct device_samples *device, size_t place, const struct kept_block *block);

static bool is_born(const struct device_samples *device, size_t place, const struct kept_block *block)
{
    return block->serial < device->live.items[place].next_serial;
}

static bool is_dead(const struct device_samples *device, size_t place, const struct kept_block *block)
{
    return block->death <= device->ranges.items[place].position;
}

/* The place of the first moment at which the test holds, as it then does at all later ones; or their count.
 */
static size_t first_moment(const struct device_samples *device, moment_test *holds,
                           const struct kept_block *block)
{
    size_t low = 0;
    size_t high = device->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (holds(device, middle, block))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void write_block(struct encoder *encoder, const struct device_samples *device,
                        const struct kept_block *block)
{
    size_t first = first_moment(device, is_born, block);
    size_t end = first_moment(device, is_dead, block);
    if (first >= end)
        return;
    struct json_writer *json = encoder->json;
    json_begin_array(json);
    json_write_integer(json, block->size);
    json_write_integer(json, (int64_t)first);
    json_write_integer(json, (int64_t)end);
    write_text_number(encoder, block->owner);
    write_text_number(encoder, block->op);
    json_write_integer(json, block->role);
    write_integer_or_null(json, block->time);
    write_frame_number(encoder, block->frame);
    json_end_array(json);
}

static void write_device(struct encoder *encoder, const struct device_samples *device, const char *name)
{
    struct json_writer *json = encoder->json;
    json_begin_object(json);
    json_write_text_member(json, "name", name);
    struct buffer word = {0};
    text_shell_word(&word, name);
    json_write_text_member(json, "word", buffer_text(&word));
    buffer_free(&word);
    json_write_text(json, "eventRanges");
    json_begin_array(json);
    for (size_t i = 0; i < device->ranges.count; i++)
        write_range(encoder, device, i);
    json_end_array(json);

    json_write_text(json, "failures");
    json_begin_array(json);
    for (size_t i = 0; i < device->ranges.count; i++)
        if (device->ranges.items[i].is_failure)
            json_write_integer(json, (int64_t)i);
    json_end_array(json);

    json_write_text(json, "blocks");
    json_begin_array(json);
    ARRAY_EACH (block, device->blocks)
        write_block(encoder, device, block);
    json_end_array(json);
    json_end_object(json);
}

/* Texts */

/* A frame adds its caller to the list, and its name to the texts. */
static void write_frames(struct encoder *encoder)
{
    json_begin_array(encoder->json);
    for (size_t i = 0; i < encoder->frames.count; i++) {
        struct kept_frame frame = encoder->samples->frames.items[encoder->frames.items[i]];
        json_begin_array(encoder->json);
        write_text_number(encoder, frame.text);
        write_frame_number(encoder, frame.caller);
        json_end_array(encoder->json);
    }
    json_end_array(encoder->json);
}

void run_data_shorten(struct buffer *out, const char *text)
{
    struct buffer printable = {0};
    text_printable(&printable, text, false);
    out->length = 0;
    text_shorten(out, buffer_text(&printable), WIDEST_TEXT);
    /* Combining marks have no width, and so no limit but this. */
    out->length = MINIMUM(out->length, 4 * WIDEST_TEXT);
    /* Two owners that differ must not read the same. */
    if (!slice_equals(buffer_slice(out), buffer_slice(&printable)))
        buffer_printf(out, " [%08" PRIx32 "]", (uint32_t)names_hash(buffer_slice(&printable)));
    buffer_free(&printable);
}

static void write_texts(const struct encoder *encoder)
{
    struct buffer shortened = {0};
    json_begin_array(encoder->json);
    ARRAY_EACH (text, encoder->texts) {
        run_data_shorten(&shortened, names_text(&encoder->samples->texts, *text));
        json_write_slice(encoder->json, buffer_slice(&shortened));
    }
    json_end_array(encoder->json);
    buffer_free(&shortened);
}

/* The run */

static void write_steps(struct json_writer *json, const struct trace *trace, struct window drawn, size_t most)
{
    int64_t origin = trace_origin(trace);
    const record_list *steps = &trace->steps;
    size_t first = 0;
    while (first + 1 < steps->count && steps->items[first + 1].time <= drawn.from)
        first++;
    size_t end = first;
    while (end < steps->count && (end == first || steps->items[end].time <= drawn.to))
        end++;

    size_t stride = (end - first) / most + 1;
    json_begin_array(json);
    for (size_t i = first; i < end; i += stride) {
        size_t count = MINIMUM(stride, end - i);
        json_begin_array(json);
        json_write_integer(json, steps->items[i].time - origin);
        json_write_integer(json, steps->items[i + count - 1].span.end - origin);
        json_write_integer(json, (int64_t)i);
        json_write_integer(json, (int64_t)count);
        write_integer_or_null(json, trace_step_number(trace, &steps->items[i]));
        json_end_array(json);
    }
    json_end_array(json);
}

static void write_gaps(struct json_writer *json, const struct trace *trace, size_t most)
{
    int64_t origin = trace_origin(trace);
    json_begin_array(json);
    for (size_t i = 1; i < MINIMUM(trace->cycles.count, most); i++) {
        json_begin_array(json);
        json_write_integer(json, trace->cycles.items[i - 1].extent.end - origin);
        json_write_integer(json, trace->cycles.items[i].extent.start - 1 - origin);
        json_end_array(json);
    }
    json_end_array(json);
}

struct run_facts {
    const struct trace *trace;
    const struct summary *summary;
    bool is_whole;
    struct window drawn;
    size_t most_spans;
};

static void write_run(const struct samples *samples, const struct run_facts *facts, bool has_stacks,
                      struct page_data *data)
{
    data->json.length = 0;
    data->owner_texts.count = 0;
    names_clear(&data->owners);
    struct json_writer *json = json_writer_new(&data->json, JSON_COMPACT);
    struct encoder encoder = {
        .samples = samples,
        .json = json,
        .has_stacks = has_stacks,
        .data = data,
        .is_listed_owner = alloc_zeroed(names_count(&samples->texts), sizeof *encoder.is_listed_owner),
        .held_before = alloc_zeroed(names_count(&samples->texts), sizeof *encoder.held_before),
    };
    json_begin_object(json);
    json_write_flag_member(json, "hasClock", !facts->trace->has.no_clock);
    json_write_flag_member(json, "hasBlocks", !facts->trace->has.counters);
    json_write_flag_member(json, "isWhole", facts->is_whole);
    json_write_integer_member(json, "end", facts->drawn.to - trace_origin(facts->trace));
    json_write_text(json, "steps");
    write_steps(json, facts->trace, facts->drawn, facts->most_spans);
    json_write_text(json, "gaps");
    write_gaps(json, facts->trace, facts->most_spans);

    json_write_text(json, "devices");
    json_begin_array(json);
    for (size_t i = 0; i < samples->devices.count; i++)
        write_device(&encoder, &samples->devices.items[i], facts->summary->devices.items[i].name);
    json_end_array(json);
    json_write_text(json, "frames");
    write_frames(&encoder);
    json_write_text(json, "texts");
    write_texts(&encoder);
    json_end_object(json);

    json_writer_free(json);
    map_free(&encoder.numbers);
    free(encoder.texts.items);
    map_free(&encoder.frame_numbers);
    free(encoder.frames.items);
    free(encoder.is_listed_owner);
    free(encoder.held_before);
}

/* Besides the run's JSON, a page pairs each owner with the reference's, and explains each device's first
 * failed request. */
static size_t size_in_page(const struct page_data *data, const struct summary *summary)
{
    enum { BYTES_OF_A_PAIR = 14, BYTES_OF_AN_EXPLANATION = 3000 };
    size_t size = data->json.length + data->owner_texts.count * BYTES_OF_A_PAIR;
    ARRAY_EACH (device, summary->devices)
        if (device->failures > 0)
            size += BYTES_OF_AN_EXPLANATION;
    return size;
}

bool run_data_make(struct reading *reading, struct frame_skips skips, size_t budget, struct error *error)
{
    struct trace *trace = &reading->trace;
    struct window window = reading->window;
    struct run_result *run = reading->result;
    const struct summary *summary = &run->summary;
    finding_list *findings = &run->findings;
    struct samples_request request = {.skips = skips,
                                      .moments = MAXIMUM(budget / BYTES_OF_A_MOMENT, FEWEST_MOMENTS),
                                      .threads = reading->reader.options.threads};
    struct samples samples = {0};
    if (!samples_measure(trace, window, summary, &request, &samples, findings, error)) {
        samples_free(&samples);
        return false;
    }
    struct page_data *data = &run->page_data;
    data->by = samples.by;
    data->functions = samples.functions;
    samples.functions = (struct functions){0};

    struct run_facts facts = {
        .trace = trace,
        .summary = summary,
        .is_whole = window.from == WINDOW_WHOLE.from && window.to == WINDOW_WHOLE.to,
        .drawn = window_around_memory(trace, window),
        .most_spans = MINIMUM(request.moments, MOST_SPANS),
    };

    /* Stacks go last, and only where they are so many that the curves would be lost for them. */
    enum { ROUNDS_WITH_STACKS = 6 };
    write_run(&samples, &facts, true, data);
    for (size_t round = 1; size_in_page(data, summary) > budget && samples_coarsen(&samples); round++)
        write_run(&samples, &facts, round < ROUNDS_WITH_STACKS, data);
    if (size_in_page(data, summary) > BUDGET_OF_ONE_RUN) {
        findings_add(findings, SEVERITY_WARNING, "it has too many devices for a page of 5 MB");
        findings_advise(findings, "choose some with --device");
    }
    samples_free(&samples);
    return true;
}

void run_data_write_owner_pairs(struct json_writer *json, const struct page_data *run,
                                const struct page_data *reference)
{
    if (run->by != reference->by) {
        json_write_null(json);
        return;
    }
    struct match *match = match_new(&run->functions, &reference->functions);
    struct names common_names = {0};
    uint32_t *common_numbers = alloc_zeroed(names_count(&reference->owners), sizeof *common_numbers);
    ARRAY(uint32_t) first_owners = {0}; /* the reference's, by their common names */
    for (uint32_t i = 0; i < names_count(&reference->owners); i++) {
        struct slice name = match_common_name(match, SIDE_BEFORE, names_text(&reference->owners, i));
        common_numbers[i] = names_add(&common_names, name);
        if (common_numbers[i] == first_owners.count)
            *ARRAY_PUSH(first_owners) = i;
    }

    json_begin_array(json);
    for (uint32_t i = 0; i < names_count(&run->owners); i++) {
        uint32_t common =
            names_find(&common_names, match_common_name(match, SIDE_NOW, names_text(&run->owners, i)));
        if (common >= first_owners.count)
            continue;
        /* Where several owners have one common name, each goes with the one that is spelled the same. */
        uint32_t other = names_find(&reference->owners, names_slice(&run->owners, i));
        if (other == NAME_NONE || common_numbers[other] != common)
            other = first_owners.items[common];
        json_begin_array(json);
        json_write_integer(json, run->owner_texts.items[i]);
        json_write_integer(json, reference->owner_texts.items[other]);
        json_end_array(json);
    }
    json_end_array(json);
    free(first_owners.items);
    free(common_numbers);
    names_free(&common_names);
    match_free(match);
}
