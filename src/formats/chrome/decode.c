#include "formats/chrome/decode.h"

#include "base/buffer.h"
#include "base/decimal.h"
#include "base/decimal_word.h"
#include "base/names.h"
#include "base/order.h"
#include "base/unknown.h"
#include "formats/chrome/batch.h"
#include "formats/chrome/categories.h"
#include "formats/chrome/values.h"
#include "model/builder.h"
#include "model/wants.h"

#include <stdlib.h>
#include <string.h>

/* A correlation ties GPU work to its launch, so it is of no use with only one of the two. */
static bool wants_correlation(unsigned wants)
{
    return (wants & WANT_LAUNCHES) && (wants & WANT_GPU);
}

uint32_t decode_fields_wanted(unsigned wants)
{
    uint32_t wanted = 0;
    if (wants & WANT_SPANS)
        wanted |= FIELDS_OF_EVENT;
    if (wants & WANT_BLOCKS)
        wanted |= FIELD_BIT(FIELD_PID) | FIELD_BIT(FIELD_TID) | FIELD_BIT(FIELD_ADDRESS);
    if (wants & WANT_SHAPES)
        wanted |= FIELD_BIT(FIELD_SHAPES);
    if (wants & WANT_SEQUENCES)
        wanted |= FIELD_BIT(FIELD_SEQUENCE);
    if (wants_correlation(wants))
        wanted |= FIELD_BIT(FIELD_CORRELATION);
    return wanted;
}

/* Any event */

static bool read_time(struct event_counts *counts, const struct fields *fields, int64_t *time)
{
    if (!values_parse_time(fields_get(fields, FIELD_TS), time))
        return false;
    counts_add_time(counts, *time);
    return true;
}

/* Whether one of the eight bytes of `word` is `byte`. The XOR turns just those into zeros, and only a zero
 * makes the subtraction set a top bit that was clear. */
static bool word_holds(uint64_t word, unsigned char byte)
{
    uint64_t differences = word ^ DECIMAL_EACH_BYTE(byte);
    return ((differences - DECIMAL_EACH_BYTE(1)) & ~differences & DECIMAL_EACH_BYTE(0x80)) != 0;
}

/* Whether a "ts" cannot be a small time, by its looks: it starts with ten digits, as 1700000000123.456
 * does, and no minus follows them, as in 17000000000e-9. */
static bool is_plainly_large(struct slice text)
{
    enum { WORD = sizeof(uint64_t), DIGITS = 10 };
    /* Two words that overlap cover the digits, and one more must cover the rest. */
    if (text.length < DIGITS || text.length > DIGITS + WORD || text.data[0] == '0')
        return false;
    /* COUNTS_LARGE_TIME itself is small. */
    if (slice_starts(text, "1000000000"))
        return false;
    if (word_holds(decimal_load(text.data + text.length - WORD, WORD), '-'))
        return false;
    return decimal_all_digits(decimal_load(text.data, WORD)) &&
           decimal_all_digits(decimal_load(text.data + DIGITS - WORD, WORD));
}

/* The time of an event that is not kept still bears on what a "ts" of 0 means. */
static void count_time_only(struct event_counts *counts, const struct fields *fields)
{
    /* One more large time changes nothing, and most events are spared the parsing. */
    if (counts->has_large_time && is_plainly_large(fields_get(fields, FIELD_TS)))
        return;
    int64_t time;
    read_time(counts, fields, &time);
}

static uint32_t read_thread(struct batch *batch, const struct fields *fields)
{
    return batch_add_thread(batch, fields_get(fields, FIELD_PID), fields_get(fields, FIELD_TID));
}

/* Memory events */

/* Fails unless the field is a whole number, at most `largest` from 0. */
static inline __attribute__((always_inline)) bool read_integer(const struct fields *fields, enum field field,
                                                               int64_t largest, int64_t *value)
{
    if (!decimal_quick_integer(fields_get(fields, field), value))
        return false;
    return llabs(*value) <= largest;
}

static bool read_device(const struct fields *fields, struct device_key *key)
{
    int64_t type;
    int64_t id;
    if (!read_integer(fields, FIELD_DEVICE_TYPE, INT32_MAX, &type))
        return false;
    if (!read_integer(fields, FIELD_DEVICE_ID, INT32_MAX, &id))
        return false;
    *key = (struct device_key){.type = (int32_t)type, .id = (int32_t)id};
    if (device_is_cpu(*key))
        key->id = DEVICE_ID_OF_CPU;
    return true;
}

static bool read_sizes(const struct fields *fields, struct record *event)
{
    /* A request that failed can be absurdly large, and is never added to anything. */
    int64_t largest = event->kind == RECORD_FAILURE ? INT64_MAX : BUILDER_LARGEST_SIZE;
    if (!read_integer(fields, FIELD_BYTES, largest, &event->memory.bytes))
        return false;

    event->memory.total = UNKNOWN;
    event->memory.reserved = UNKNOWN;
    bool has_reserved =
        fields_have(fields, FIELD_RESERVED) && !slice_is(fields->value[FIELD_RESERVED], "null");
    /* Traces from 2021 have neither total. Where only this one is absent, its key was garbled. */
    if (!fields_have(fields, FIELD_TOTAL))
        return !has_reserved;
    if (!read_integer(fields, FIELD_TOTAL, BUILDER_LARGEST_SIZE, &event->memory.total))
        return false;
    if (!has_reserved)
        return true;
    return read_integer(fields, FIELD_RESERVED, BUILDER_LARGEST_SIZE, &event->memory.reserved);
}

/* Returns false if the event cannot be read. It is read even if it is not wanted, so that every command
 * finds the same damage. */
static bool add_memory_event(struct batch *batch, unsigned wants, const struct fields *fields,
                             uint64_t offset)
{
    bool succeeded = slice_is(fields->value[FIELD_NAME], "[memory]");
    struct record event = {.kind = succeeded ? RECORD_MEMORY : RECORD_FAILURE};
    struct device_key device;
    if (!read_time(&batch->counts, fields, &event.time))
        return false;
    if (!read_device(fields, &device))
        return false;
    batch->counts.is_pytorch = true;
    if (!read_sizes(fields, &event))
        return false;
    batch->counts.has_memory = true;
    if (event.time == 0)
        incidents_add(&batch->counts.untimed_memory, 1, offset);
    if (!(wants & WANT_MEMORY))
        return true;

    if (wants & WANT_BLOCKS) {
        if (decimal_address(fields_get(fields, FIELD_ADDRESS), &event.memory.address))
            event.flags |= RECORD_HAS_ADDRESS;
        event.thread = read_thread(batch, fields);
    } else {
        /* A file may hold several processes, whose levels every command must keep apart. */
        event.thread = batch_add_thread(batch, fields_get(fields, FIELD_PID), slice_of(""));
    }
    event.device = batch_add_device(batch, device);
    batch_add_record(batch, event.time == 0 ? BATCH_UNTIMED : BATCH_MEMORY_EVENTS, &event);
    return true;
}

/* Spans */

/* "<built-in method add of Tensor object at 0x7f3c>" without " at 0x7f3c>". Each object has an address of its
 * own, so with them the names would grow without bound. */
static struct slice without_address(struct slice name)
{
    if (!slice_starts(name, "<"))
        return name;
    const char *last_space = slice_find_last(name, ' ');
    if (!last_space || (size_t)(last_space - name.data) < strlen(" at"))
        return name;
    const char *start = last_space - strlen(" at");
    if (!slice_starts(slice_between(start, name.data + name.length), " at 0x"))
        return name;
    return slice_between(name.data, start);
}

/* A B or an E event has no length until it is joined. */
static bool read_start_and_end(struct event_counts *counts, const struct fields *fields, char type,
                               struct record *span)
{
    if (!read_time(counts, fields, &span->time))
        return false;
    int64_t duration = 0;
    if (type == 'X') {
        if (!values_parse_time(fields_get(fields, FIELD_DUR), &duration))
            return false;
    }
    span->span.end = span->time + MAXIMUM(duration, 0);
    return span->span.end <= LATEST_TIME;
}

/* Fills in the name, thread, shapes and correlation, which are needed only if the span is kept. */
static void read_span_details(struct batch *batch, unsigned wants, const struct fields *fields,
                              struct record *span)
{
    struct slice name = fields_get(fields, FIELD_NAME);
    if (span->kind == RECORD_FRAME)
        name = without_address(name);
    span->span.name = names_add(&batch->names, name);
    span->thread = read_thread(batch, fields);

    if (span->flags & RECORD_BEGIN)
        span->span.category = names_add(&batch->names, fields_get(fields, FIELD_CAT));

    span->span.shapes = NAME_NONE;
    if ((wants & WANT_SHAPES) && fields_have(fields, FIELD_SHAPES))
        span->span.shapes = names_add(&batch->shapes, fields->value[FIELD_SHAPES]);

    /* One that cannot be read stays unknown, and does not cost the span. */
    span->span.correlation = UNKNOWN;
    if (span->kind == RECORD_OPERATOR) {
        if ((wants & WANT_SEQUENCES) && fields_have(fields, FIELD_SEQUENCE))
            decimal_quick_integer(fields->value[FIELD_SEQUENCE], &span->span.correlation);
    } else if (wants_correlation(wants) && fields_have(fields, FIELD_CORRELATION)) {
        decimal_quick_integer(fields->value[FIELD_CORRELATION], &span->span.correlation);
    }
}

static enum batch_list list_for_span(const struct record *span)
{
    if (span->flags & (RECORD_BEGIN | RECORD_END))
        return BATCH_EDGES;
    if (span->time == 0)
        return BATCH_UNTIMED;
    return span->kind == RECORD_GPU ? BATCH_GPU_SPANS : BATCH_HOST_SPANS;
}

/* Until the trace shows that it is PyTorch's, any span may turn out to be of no known category. */
static bool may_be_wanted(const struct event_counts *counts, unsigned wants, const struct record *span)
{
    return wants_include_span(wants, span) || (!counts->is_pytorch && (wants & WANT_OPERATORS));
}

/* `type` is X for a whole span, B for its start or E for its end. */
static void add_span(struct batch *batch, unsigned wants, const struct fields *fields, char type,
                     uint64_t offset)
{
    struct event_counts *counts = &batch->counts;
    enum record_kind kind = categories_kind(fields_get(fields, FIELD_CAT));
    struct record span = {.kind = (uint8_t)kind};
    span.flags = categories_flags(kind, fields_get(fields, FIELD_NAME));
    if (!read_start_and_end(counts, fields, type, &span)) {
        incidents_add(&counts->bad_spans, 1, offset);
        return;
    }
    if (kind == RECORD_OPERATOR)
        counts->has_operators = true;
    if (!counts->is_pytorch && categories_is_pytorchs_own(fields_get(fields, FIELD_CAT)))
        counts->is_pytorch = true;

    if (type == 'X') {
        work_extents_add(span.time == 0 ? &counts->untimed_work : &counts->timed_work, &span);
        if (!may_be_wanted(counts, wants, &span))
            return;
    } else {
        /* Every edge is kept, wanted or not: without it, its partner would join another. */
        span.flags |= type == 'B' ? RECORD_BEGIN : RECORD_END;
    }
    read_span_details(batch, wants, fields, &span);
    batch_add_record(batch, list_for_span(&span), &span);
}

bool decode_event(struct batch *batch, unsigned wants, const struct fields *fields, uint64_t offset)
{
    batch->counts.events++;
    if (fields_name_memory(fields)) {
        bool readable = add_memory_event(batch, wants, fields, offset);
        if (!readable)
            incidents_add(&batch->counts.lost_memory, 1, offset);
        return readable;
    }
    if (!batch->counts.is_pytorch && categories_is_pytorchs_name(fields_get(fields, FIELD_NAME)))
        batch->counts.is_pytorch = true;
    char type = fields_type(fields);
    if ((wants & WANT_SPANS) && (type == 'X' || type == 'B' || type == 'E')) {
        add_span(batch, wants, fields, type, offset);
        return true;
    }
    /* "S" is the older form of "b". */
    if ((wants & WANT_SPANS) && (type == 'b' || type == 'S'))
        batch->counts.async_spans++;
    count_time_only(&batch->counts, fields);
    return true;
}

void decode_count_only(struct batch *batch, const struct fields *fields)
{
    batch->counts.events++;
    count_time_only(&batch->counts, fields);
}

bool decode_salvaged_event(struct batch *batch, unsigned wants, const struct fields *fields, uint64_t offset)
{
    bool named = fields_name_memory(fields);
    /* The damage hit the name: {"name": "[mem"ry]", "args": {"Bytes": 512, "Device Type": 1}} */
    bool lost_name = !named && fields_have(fields, FIELD_BYTES) && fields_have(fields, FIELD_DEVICE_TYPE);
    /* Damage may have hit the total, so the event cannot pass for one from 2021: "Total Allo"cated": 512 */
    bool lost_total = named && !fields_have(fields, FIELD_TOTAL);
    if (!lost_name && !lost_total)
        return decode_event(batch, wants, fields, offset);

    if (lost_total)
        count_time_only(&batch->counts, fields);
    batch->counts.events++;
    incidents_add(&batch->counts.lost_memory, 1, offset);
    return false;
}
