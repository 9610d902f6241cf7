#include "page/run_data.h"

#include "base/map.h"
#include "base/order.h"
#include "base/text.h"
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

enum { WIDEST_TEXT = 200, DEEPEST_STACK = 48 };

struct encoder {
    const struct atlas *atlas;
    struct json_writer *json;
    bool has_stacks;
    struct map numbers;    /* from the atlas's number of a text to the page's */
    ARRAY(uint32_t) texts; /* the reverse */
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

static void write_integer_or_null(struct json_writer *json, int64_t number)
{
    if (number == UNKNOWN)
        json_write_null(json);
    else
        json_write_integer(json, number);
}

/* Devices */

static void write_census(struct encoder *encoder, const struct census *census)
{
    struct json_writer *json = encoder->json;
    write_text_number(encoder, census->phase);
    write_text_number(encoder, census->cause);
    json_write_integer(json, census->older);
    json_begin_array(json);
    for (size_t role = 0; role < ROLE_COUNT; role++)
        json_write_integer(json, census->roles[role]);
    json_end_array(json);

    json_write_integer(json, census->owner_count);
    json_begin_array(json);
    for (size_t i = 0; i < MINIMUM(census->owner_count, MOST_OWNERS_OF_A_MOMENT); i++) {
        write_text_number(encoder, census->owners[i].owner);
        json_write_integer(json, census->owners[i].bytes);
    }
    json_end_array(json);
}

static void write_stretch(struct encoder *encoder, const struct event_stretch *stretch,
                          const struct census *census)
{
    struct json_writer *json = encoder->json;
    json_begin_array(json);
    json_write_integer(json, stretch->time);
    json_write_integer(json, stretch->time - stretch->from);
    json_write_integer(json, stretch->to - stretch->time);
    json_write_integer(json, stretch->allocations);
    json_write_integer(json, stretch->events);
    json_write_integer(json, stretch->level);
    json_write_integer(json, stretch->level - stretch->lowest);
    json_write_integer(json, stretch->level - stretch->last);
    json_write_integer(json, MAXIMUM(stretch->reserved, 0));
    json_write_integer(json, stretch->bytes);
    write_census(encoder, census);
    json_end_array(json);
}

typedef bool moment_test(const struct device_atlas *device, size_t place, const struct kept_block *block);

static bool is_born(const struct device_atlas *device, size_t place, const struct kept_block *block)
{
    return block->serial < device->censuses.items[place].next_serial;
}

static bool is_dead(const struct device_atlas *device, size_t place, const struct kept_block *block)
{
    return block->death <= device->stretches.items[place].position;
}

/* The place of the first moment at which the test holds, as it then does at all later ones; or their count.
 */
static size_t first_moment(const struct device_atlas *device, moment_test *holds,
                           const struct kept_block *block)
{
    size_t low = 0;
    size_t high = device->stretches.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (holds(device, middle, block))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void write_block(struct encoder *encoder, const struct device_atlas *device,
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
    json_end_array(json);
}

static void write_device(struct encoder *encoder, const struct device_atlas *device, const char *name)
{
    struct json_writer *json = encoder->json;
    json_begin_object(json);
    json_write_text_member(json, "name", name);
    struct buffer word = {0};
    text_shell_word(&word, name);
    json_write_text_member(json, "word", buffer_text(&word));
    buffer_free(&word);
    json_write_text(json, "stretches");
    json_begin_array(json);
    for (size_t i = 0; i < device->stretches.count; i++)
        write_stretch(encoder, &device->stretches.items[i], &device->censuses.items[i]);
    json_end_array(json);

    json_write_text(json, "failures");
    json_begin_array(json);
    for (size_t i = 0; i < device->stretches.count; i++)
        if (device->stretches.items[i].is_failure)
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

/* Of each text so far, in order; the frames then add to the texts. */
static void write_stacks(struct encoder *encoder)
{
    const struct atlas *atlas = encoder->atlas;
    size_t count = encoder->has_stacks ? encoder->texts.count : 0;
    json_begin_array(encoder->json);
    for (size_t i = 0; i < count; i++) {
        uint32_t owner = encoder->texts.items[i];
        json_begin_array(encoder->json);
        if (owner < atlas->stacks.count) {
            const name_stack *frames = &atlas->stacks.items[owner].frames;
            for (size_t depth = frames->count - MINIMUM(frames->count, DEEPEST_STACK); depth < frames->count;
                 depth++)
                write_text_number(encoder, frames->items[depth]);
        }
        json_end_array(encoder->json);
    }
    json_end_array(encoder->json);
}

static void write_texts(const struct encoder *encoder)
{
    struct buffer printable = {0};
    struct buffer shortened = {0};
    json_begin_array(encoder->json);
    ARRAY_EACH (text, encoder->texts) {
        printable.length = 0;
        shortened.length = 0;
        text_printable(&printable, names_text(&encoder->atlas->texts, *text), false);
        text_shorten(&shortened, buffer_text(&printable), WIDEST_TEXT);
        /* Combining marks have no width, and so no limit but this. */
        shortened.length = MINIMUM(shortened.length, 4 * WIDEST_TEXT);
        /* Runs' owners are paired by their names, so two that differ must not become one. */
        if (!slice_equals(buffer_slice(&shortened), buffer_slice(&printable)))
            buffer_printf(&shortened, " [%08" PRIx32 "]", (uint32_t)names_hash(buffer_slice(&printable)));
        json_write_slice(encoder->json, buffer_slice(&shortened));
    }
    json_end_array(encoder->json);
    buffer_free(&printable);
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

static void write_run(const struct atlas *atlas, const struct run_facts *facts, bool has_stacks,
                      struct buffer *out)
{
    out->length = 0;
    struct json_writer *json = json_writer_new(out, JSON_COMPACT);
    struct encoder encoder = {.atlas = atlas, .json = json, .has_stacks = has_stacks};
    json_begin_object(json);
    json_write_flag_member(json, "hasClock", !facts->trace->has.no_clock);
    json_write_flag_member(json, "hasBlocks", !facts->trace->has.counters);
    json_write_flag_member(json, "hasFrames", atlas->by == BY_FRAME);
    json_write_flag_member(json, "isWhole", facts->is_whole);
    json_write_integer_member(json, "end", facts->drawn.to - trace_origin(facts->trace));
    json_write_text(json, "steps");
    write_steps(json, facts->trace, facts->drawn, facts->most_spans);
    json_write_text(json, "gaps");
    write_gaps(json, facts->trace, facts->most_spans);

    json_write_text(json, "devices");
    json_begin_array(json);
    for (size_t i = 0; i < atlas->devices.count; i++)
        write_device(&encoder, &atlas->devices.items[i], facts->summary->devices.items[i].name);
    json_end_array(json);
    json_write_text(json, "stacks");
    write_stacks(&encoder);
    json_write_text(json, "texts");
    write_texts(&encoder);
    json_end_object(json);

    json_writer_free(json);
    map_free(&encoder.numbers);
    free(encoder.texts.items);
}

void run_data_make(struct trace *trace, struct window window, const struct summary *summary,
                   struct frame_skips skips, size_t budget, struct buffer *out, finding_list *findings)
{
    struct atlas_request request = {.skips = skips,
                                    .moments = MAXIMUM(budget / BYTES_OF_A_MOMENT, FEWEST_MOMENTS)};
    struct atlas atlas = {0};
    atlas_measure(trace, window, summary, &request, &atlas, findings);
    struct run_facts facts = {
        .trace = trace,
        .summary = summary,
        .is_whole = window.from == WINDOW_WHOLE.from && window.to == WINDOW_WHOLE.to,
        .drawn = window_around_memory(trace, window),
        .most_spans = MINIMUM(request.moments, MOST_SPANS),
    };

    /* Stacks go last, and only where so many owners have them that the curves would be lost for them. */
    enum { ROUNDS_WITH_STACKS = 6 };
    write_run(&atlas, &facts, true, out);
    for (size_t round = 1; out->length > budget && atlas_coarsen(&atlas); round++)
        write_run(&atlas, &facts, round < ROUNDS_WITH_STACKS, out);
    if (out->length > BUDGET_OF_ONE_RUN) {
        findings_add(findings, SEVERITY_WARNING, "it has too many devices for a page of 5 MB");
        findings_advise(findings, "choose some with --device");
    }
    atlas_free(&atlas);
}
