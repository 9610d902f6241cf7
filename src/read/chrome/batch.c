#include "read/chrome/batch.h"

#include "base/decimal.h"

#include <strings.h>

#define LARGEST_SIZE (INT64_C(1) << 61)
/* A ts of 10^9 microseconds. */
#define LARGE_TIME INT64_C(1000000000000)

uint32_t batch_fields_wanted(unsigned wants)
{
    const uint32_t of_blocks = FIELD_BIT(FIELD_PID) | FIELD_BIT(FIELD_TID) | FIELD_BIT(FIELD_ADDRESS);
    return (wants & WANT_SPANS ? FIELDS_OF_EVENT : 0) | (wants & WANT_BLOCKS ? of_blocks : 0) |
           (wants & WANT_SHAPES ? FIELD_BIT(FIELD_SHAPES) : 0) |
           ((wants & WANT_LAUNCHES) && (wants & WANT_GPU) ? FIELD_BIT(FIELD_CORRELATION) : 0);
}

bool batch_wants_span(unsigned wants, const struct record *span)
{
    static const unsigned by_kind[RECORD_IGNORED + 1] = {
        [RECORD_OPERATOR] = WANT_OPERATORS, [RECORD_OTHER] = WANT_OPERATORS, [RECORD_FRAME] = WANT_FRAMES,
        [RECORD_LAUNCH] = WANT_LAUNCHES,    [RECORD_GPU] = WANT_GPU,
    };
    return wants &
           (by_kind[span->kind] | (span->flags & RECORD_STEP ? WANT_STEPS : 0) |
            (span->flags & RECORD_PHASE ? WANT_PHASES : 0) | (span->flags & RECORD_JOINED ? WANT_PAIRS : 0));
}

enum pile batch_pile_of(const struct record *record)
{
    if (!record_is_span(record))
        return PILE_MEMORY;
    if (record->flags & (RECORD_BEGIN | RECORD_END))
        return PILE_EDGES;
    return record->kind == RECORD_GPU ? PILE_GPU : PILE_HOST;
}

void batch_note_work(struct tally *tally, const struct record *span, bool untimed)
{
    bool unknown = span->kind == RECORD_OTHER && !(span->flags & (RECORD_STEP | RECORD_PHASE));
    if (span->kind != RECORD_FRAME && span->kind != RECORD_IGNORED)
        extent_add(&tally->work[unknown][untimed], span->time, span->span.end);
}

bool batch_parse_time(struct slice text, int64_t *time)
{
    return decimal_quick_thousandths(text, time) && llabs(*time) <= LATEST_TIME;
}

static bool take_time(struct tally *tally, const struct fields *fields, int64_t *time)
{
    if (!batch_parse_time(fields_get(fields, FIELD_TS), time))
        return false;
    tally->any_time = true;
    tally->large_time |= *time > LARGE_TIME;
    tally->small_time |= *time && *time <= LARGE_TIME;
    return true;
}

/* Eleven digits or more, and no negative exponent after them. */
static bool is_plainly_large(struct slice text)
{
    if (text.length < 11 || text.length > 19 || text.data[0] == '0')
        return false;
    uint64_t tail = decimal_load(text.data + text.length - 8, 8) ^ 0x2d2d2d2d2d2d2d2du;
    bool minus = (tail - 0x0101010101010101u) & ~tail & 0x8080808080808080u;
    return !minus && decimal_all_digits(decimal_load(text.data, 8)) &&
           decimal_all_digits(decimal_load(text.data + 3, 8));
}

/* take_time for an event that is not kept: most such times need no parsing. */
static void glance_at_time(struct tally *tally, const struct fields *fields)
{
    int64_t time;
    if (!tally->large_time || !is_plainly_large(fields_get(fields, FIELD_TS)))
        take_time(tally, fields, &time);
}

/* A text of up to seven bytes as a number that no other text has; 0 for a longer one. */
static inline uint64_t pack(struct slice text)
{
    if (text.length > 7)
        return 0;
    return (text.length ? decimal_load_short(text.data, text.length) << 8 : 0) | (text.length + 1);
}

static uint32_t thread_of(struct batch *batch, const struct fields *fields)
{
    struct slice process = fields_get(fields, FIELD_PID), thread = fields_get(fields, FIELD_TID);
    struct recent_thread sought = {pack(process), pack(thread), 0};
    struct recent_thread *recent = &batch->recent_threads[sought.thread % COUNT_OF(batch->recent_threads)];
    if (sought.process && sought.thread && recent->process == sought.process &&
        recent->thread == sought.thread)
        return recent->number;
    struct buffer *key = &batch->thread_key;
    key->length = 0;
    buffer_append(key, process.data, process.length);
    buffer_append(key, "", 1);
    buffer_append(key, thread.data, thread.length);
    sought.number = names_add(&batch->threads, buffer_slice(key));
    *recent = sought;
    return sought.number;
}

static uint16_t device_of(struct batch *batch, struct device_key key)
{
    if (!names_count(&batch->devices) ||
        memcmp(names_text(&batch->devices, batch->last_device), &key, sizeof key) != 0)
        batch->last_device = names_add(&batch->devices, (struct slice){(const char *)&key, sizeof key});
    return (uint16_t)batch->last_device; /* a batch with too many is refused before its records are used */
}

static inline void keep(struct batch *batch, const struct record *record)
{
    record_list *pile = &batch->piles[record->time ? batch_pile_of(record) : PILE_UNTIMED];
    *ARRAY_PUSH(*pile) = *record;
}

static inline __attribute__((always_inline)) bool take_integer(const struct fields *fields, enum field field,
                                                               int64_t largest, int64_t *value)
{
    return decimal_quick_integer(fields_get(fields, field), value) && llabs(*value) <= largest;
}

static bool take_totals(const struct fields *fields, bool salvaged, struct record *record)
{
    record->memory.total = record->memory.reserved = UNKNOWN;
    bool reserved = fields_have(fields, FIELD_RESERVED) && !slice_is(fields->value[FIELD_RESERVED], "null");
    /* Only traces from 2021 have no totals. In any other, an absent one was garbled. */
    if (!fields_have(fields, FIELD_TOTAL))
        return !reserved && !salvaged;
    return take_integer(fields, FIELD_TOTAL, LARGEST_SIZE, &record->memory.total) &&
           (!reserved || take_integer(fields, FIELD_RESERVED, LARGEST_SIZE, &record->memory.reserved));
}

static bool add_memory(struct batch *batch, unsigned wants, const struct fields *fields, bool salvaged,
                       uint64_t offset)
{
    struct record record = {.kind = slice_is(fields->value[FIELD_NAME], "[memory]") ? RECORD_MEMORY
                                                                                    : RECORD_FAILURE};
    int64_t type, id;
    if (!take_time(&batch->tally, fields, &record.time) ||
        !take_integer(fields, FIELD_DEVICE_TYPE, INT32_MAX, &type) ||
        !take_integer(fields, FIELD_DEVICE_ID, INT32_MAX, &id) ||
        !take_integer(fields, FIELD_BYTES, record.kind == RECORD_MEMORY ? LARGEST_SIZE : INT64_MAX,
                      &record.memory.bytes) ||
        !take_totals(fields, salvaged, &record))
        return false;
    if (!record.time)
        tally_note(&batch->tally, INCIDENT_UNTIMED, 1, offset);
    if (!(wants & WANT_MEMORY))
        return true;
    if (wants & WANT_BLOCKS && decimal_address(fields_get(fields, FIELD_ADDRESS), &record.memory.address))
        record.flags = RECORD_HAS_ADDRESS;
    record.thread = wants & WANT_BLOCKS ? thread_of(batch, fields) : NAME_NONE;
    record.device = device_of(batch, (struct device_key){(int32_t)type, type ? (int32_t)id : -1});
    keep(batch, &record);
    return true;
}

static enum record_kind kind_of(struct slice category)
{
#define CATEGORY(name, kind)                                                                                 \
    {                                                                                                        \
        name, sizeof(name) - 1, kind                                                                         \
    }
    static const struct {
        const char *name;
        size_t length;
        enum record_kind kind;
    } known[] = {
        CATEGORY("cpu_op", RECORD_OPERATOR),
        CATEGORY("python_function", RECORD_FRAME),
        CATEGORY("cuda_runtime", RECORD_LAUNCH),
        CATEGORY("kernel", RECORD_GPU),
        CATEGORY("user_annotation", RECORD_ANNOTATION),
        CATEGORY("operator", RECORD_OPERATOR),
        CATEGORY("gpu_memcpy", RECORD_GPU),
        CATEGORY("gpu_memset", RECORD_GPU),
        CATEGORY("memcpy", RECORD_GPU),
        CATEGORY("memset", RECORD_GPU),
        CATEGORY("cuda_driver", RECORD_LAUNCH),
        CATEGORY("xpu_runtime", RECORD_LAUNCH),
        CATEGORY("runtime", RECORD_LAUNCH),
        CATEGORY("gpu_user_annotation", RECORD_IGNORED),
        CATEGORY("trace", RECORD_IGNORED),
        CATEGORY("cuda_sync", RECORD_IGNORED),
        CATEGORY("overhead", RECORD_IGNORED),
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].length == category.length && (category.data[0] | 0x20) == known[i].name[0] &&
            (memcmp(category.data, known[i].name, category.length) == 0 ||
             strncasecmp(category.data, known[i].name, category.length) == 0))
            return known[i].kind;
    return RECORD_OTHER;
}

static uint8_t role_of(enum record_kind kind, struct slice name)
{
    static const char step[] = "ProfilerStep#";
    if (kind != RECORD_OPERATOR && kind != RECORD_ANNOTATION && kind != RECORD_OTHER)
        return 0;
    if (slice_starts(name, step) && name.length >= sizeof step) {
        size_t i = sizeof step - 1;
        while (i < name.length && decimal_is_digit(name.data[i]))
            i++;
        if (i == name.length)
            return RECORD_STEP;
    }
    bool phase = kind == RECORD_ANNOTATION || slice_starts(name, "Optimizer.") ||
                 slice_starts(name, "enumerate(DataLoader)");
    return phase ? RECORD_PHASE : 0;
}

/* Without the " at 0x7f..." of a built-in method's object, of which there is no end. */
static struct slice without_address(struct slice name)
{
    const char *at = name.length && name.data[0] == '<' ? slice_find_last(name, ' ') : NULL;
    if (!at || at - name.data < 3 || !slice_starts(slice_between(at - 3, name.data + name.length), " at 0x"))
        return name;
    return slice_between(name.data, at - 3);
}

static bool take_extent(struct tally *tally, const struct fields *fields, char type, struct record *record)
{
    int64_t duration = 0;
    if (!take_time(tally, fields, &record->time) ||
        (type == 'X' && !batch_parse_time(fields_get(fields, FIELD_DUR), &duration)))
        return false;
    record->span.end = record->time + MAXIMUM(duration, 0);
    return record->span.end <= LATEST_TIME;
}

static void add_span(struct batch *batch, unsigned wants, const struct fields *fields, char type,
                     uint64_t offset)
{
    struct slice name = fields_get(fields, FIELD_NAME);
    enum record_kind kind = kind_of(fields_get(fields, FIELD_CAT));
    struct record record = {.kind = (uint8_t)kind,
                            .flags = role_of(kind, name),
                            .span = {.correlation = UNKNOWN, .shapes = NAME_NONE}};
    if (!take_extent(&batch->tally, fields, type, &record)) {
        tally_note(&batch->tally, INCIDENT_BAD_SPAN, 1, offset);
        return;
    }
    batch->tally.operator_category |= kind == RECORD_OPERATOR;
    if (type == 'X') {
        batch_note_work(&batch->tally, &record, !record.time);
        if (!batch_wants_span(wants, &record))
            return;
    } else {
        record.flags |= type == 'B' ? RECORD_BEGIN : RECORD_END;
    }
    record.thread = thread_of(batch, fields);
    record.span.name = names_add(&batch->names, kind == RECORD_FRAME ? without_address(name) : name);
    uint32_t extras = fields->present & batch_fields_wanted(wants);
    if (extras & FIELD_BIT(FIELD_SHAPES))
        record.span.shapes = names_add(&batch->shapes, fields->value[FIELD_SHAPES]);
    if (extras & FIELD_BIT(FIELD_CORRELATION))
        decimal_quick_integer(fields->value[FIELD_CORRELATION], &record.span.correlation);
    keep(batch, &record);
}

bool batch_add(struct batch *batch, unsigned wants, const struct fields *fields, bool salvaged,
               uint64_t offset)
{
    batch->tally.events++;
    bool named = fields_name_memory(fields);
    /* In a damaged event, the name may be what was hit. */
    if (named || (salvaged && fields_have(fields, FIELD_BYTES) && fields_have(fields, FIELD_DEVICE_TYPE))) {
        bool kept = named && add_memory(batch, wants, fields, salvaged, offset);
        tally_note(&batch->tally, INCIDENT_LOST, !kept, offset);
        return kept;
    }
    char type = fields_type(fields);
    if ((wants & WANT_SPANS) && (type == 'X' || type == 'B' || type == 'E'))
        add_span(batch, wants, fields, type, offset);
    else
        glance_at_time(&batch->tally, fields);
    return true;
}

void batch_sort(struct batch *batch)
{
    for (size_t i = 0; i < PILE_COUNT; i++)
        record_sort(&batch->piles[i], &batch->spare);
}

void batch_clear(struct batch *batch)
{
    for (size_t i = 0; i < PILE_COUNT; i++)
        batch->piles[i].count = 0;
    names_clear(&batch->names);
    names_clear(&batch->shapes);
    names_clear(&batch->devices);
    names_clear(&batch->threads);
    memset(batch->recent_threads, 0, sizeof batch->recent_threads);
    batch->excerpt.length = 0;
    batch->tally = (struct tally){0};
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < PILE_COUNT; i++)
        free(batch->piles[i].items);
    free(batch->spare.items);
    names_free(&batch->names);
    names_free(&batch->shapes);
    names_free(&batch->devices);
    names_free(&batch->threads);
    buffer_free(&batch->thread_key);
    buffer_free(&batch->excerpt);
}
