#include "unit/formats/generate.h"

#include "unit/suite.h"

#include <inttypes.h>
#include <stdlib.h>

#define PICK(maker, list) ((list)[random_below(&(maker)->seed, COUNT_OF(list))])

#define FIRST_TIME INT64_C(1700000000000000001)
enum { TIME_STEP = 500, BLOCK_UNIT = 512 };

/* What stands around and between the events. */
struct layout {
    enum chrome_form form;
    const char *opening;
    const char *separator;
    const char *closing;
    const char *ending;
};

static const struct layout layouts[] = {
    {.form = CHROME_OBJECT,
     .opening = "{\"schemaVersion\": 1, \"traceEvents\": [",
     .separator = ",",
     .closing = "]",
     .ending = ", \"traceName\": \"synthetic\"}\n"},
    {.form = CHROME_ARRAY, .opening = "[", .separator = ",", .closing = "]", .ending = ""},
    {.form = CHROME_LINES, .opening = "", .separator = "\n", .closing = "\n", .ending = ""},
};

static const char *const gaps[] = {"", " ", " \t"};
static const char *const line_breaks[] = {"", " ", "\n    ", "\r\n\t"};

static const char *const garbled_figures[] = {
    "10?48", "10 48", "10,48", "10\"48", "", "nan", "0x1f", "1.5", "null", "10}48",
};

/* Valid, but made to look like structure. */
static const char *const sound_names[] = {
    "aten::mm", "k<{lambda()#1}>", "[memory] {", "a\\\"}, {\\\"ph\\\": 1", "é模",
};
static const char *const sound_notes[] = {
    "[[8, 16], []]",
    "{\"name\": \"[memory]\", \"ts\": 5}",
    "\"}\"",
    "18446744073709551615",
};

static const char *const broken_names[] = {
    "a\"b",
    "f(\"x\", \"y\")\n(1): g",
    "C:\\Users\\x.py(1): f",
    "C:\\work\\",
    "\x01\x1b[2J\xff",
    "{\"a\": \"b\", \"c\": \"d\"}(7): run",
    "\"",
    "x\"}",
    "say \"hi\", \"there\": 1",
    "{{\"[",
    "\"]}",
};
static const char *const broken_notes[] = {
    "", "N/A", "0x7f00", "-inf", "1, ", "\"a\"b\"", "[\"a\"b\", 1]", "[1, 2,]", "1 \"b\": 2",
};

struct maker {
    uint64_t seed;
    struct harm harm;
    const char *gap;        /* after a colon */
    const char *line_break; /* before a member or an event */
    bool shuffles;          /* the members of an object */
};

/* The texts of an object's members, which it owns. */
typedef ARRAY(char *) member_list;

static bool chance(struct maker *maker, uint32_t percent)
{
    return random_below(&maker->seed, 100) < percent;
}

static void add_member(const struct maker *maker, member_list *members, const char *key, const char *value)
{
    *ARRAY_PUSH(*members) = alloc_printf("\"%s\":%s%s", key, maker->gap, value);
}

/* Frees the value. */
static void add_made_member(const struct maker *maker, member_list *members, const char *key, char *value)
{
    add_member(maker, members, key, value);
    free(value);
}

static void shuffle(struct maker *maker, member_list *members)
{
    for (size_t i = 0; i < members->count; i++) {
        size_t other = i + random_below(&maker->seed, (uint32_t)(members->count - i));
        char *member = members->items[other];
        members->items[other] = members->items[i];
        members->items[i] = member;
    }
}

/* Frees the members. The caller frees the result, as it does that of each function below. */
static char *spell_object(struct maker *maker, member_list *members)
{
    if (maker->shuffles)
        shuffle(maker, members);
    struct buffer text = {0};
    buffer_add(&text, "{");
    for (size_t i = 0; i < members->count; i++) {
        if (i > 0)
            buffer_add(&text, ",");
        buffer_add(&text, maker->line_break);
        buffer_add(&text, members->items[i]);
        free(members->items[i]);
    }
    buffer_add(&text, maker->line_break);
    buffer_add(&text, "}");
    free(members->items);
    return buffer_text(&text);
}

static char *spell_time(struct maker *maker, int64_t time)
{
    if (chance(maker, 10))
        return alloc_printf("%" PRId64 "e-3", time);
    if (chance(maker, 10))
        return alloc_printf("\"%" PRId64 ".%03" PRId64 "\"", time / 1000, time % 1000);
    return alloc_printf("%" PRId64 ".%03" PRId64, time / 1000, time % 1000);
}

static char *spell_figure(struct maker *maker, int64_t figure)
{
    if (chance(maker, 5))
        return alloc_printf("%" PRId64 ".0", figure);
    return alloc_printf("%" PRId64, figure);
}

static char *spell_memory_args(struct maker *maker, const struct made_event *event)
{
    const struct {
        const char *key;
        int64_t value;
    } figures[] = {
        {.key = "Bytes", .value = event->bytes},
        {.key = "Total Allocated", .value = event->total},
        {.key = "Device Type", .value = 1},
        {.key = "Device Id", .value = event->device},
    };
    size_t garbled = random_below(&maker->seed, COUNT_OF(figures));

    member_list args = {0};
    bool as_python_spells_it = chance(maker, maker->harm.spans);
    add_member(maker, &args, "finished", as_python_spells_it ? "False" : "false");
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (event->lost && i == garbled)
            add_member(maker, &args, figures[i].key, PICK(maker, garbled_figures));
        else
            add_made_member(maker, &args, figures[i].key, spell_figure(maker, figures[i].value));
    }
    return spell_object(maker, &args);
}

static char *spell_memory_event(struct maker *maker, const struct made_event *event)
{
    member_list members = {0};
    add_member(maker, &members, "ph", "\"i\"");
    add_member(maker, &members, "name", "\"[memory]\"");
    add_made_member(maker, &members, "ts", spell_time(maker, event->time));
    add_made_member(maker, &members, "args", spell_memory_args(maker, event));
    return spell_object(maker, &members);
}

static char *spell_operator(struct maker *maker, const struct made_event *event)
{
    const char *name = PICK(maker, sound_names);
    const char *note = PICK(maker, sound_notes);
    if (chance(maker, maker->harm.spans)) {
        if (chance(maker, 60))
            name = PICK(maker, broken_names);
        else
            note = PICK(maker, broken_notes);
    }
    member_list args = {0};
    add_member(maker, &args, "note", note);

    member_list members = {0};
    add_member(maker, &members, "ph", "\"X\"");
    add_member(maker, &members, "cat", "\"cpu_op\"");
    add_made_member(maker, &members, "name", alloc_printf("\"%s\"", name));
    add_member(maker, &members, "pid", "7");
    add_member(maker, &members, "tid", "7");
    add_member(maker, &members, "dur", "4");
    add_made_member(maker, &members, "ts", spell_time(maker, event->time));
    add_made_member(maker, &members, "args", spell_object(maker, &args));
    return spell_object(maker, &members);
}

/* There are as many times to choose from as events, so some events share one. */
static struct made_event invent_event(struct maker *maker, size_t events)
{
    struct made_event event = {0};
    event.time = FIRST_TIME + (int64_t)TIME_STEP * random_below(&maker->seed, (uint32_t)events);
    event.memory = chance(maker, 50);
    if (!event.memory)
        return event;
    event.lost = chance(maker, maker->harm.memory);
    event.device = (int)random_below(&maker->seed, GENERATED_DEVICES);
    event.bytes = BLOCK_UNIT * ((int64_t)random_below(&maker->seed, 4000) - 2000);
    event.total = BLOCK_UNIT * (int64_t)random_below(&maker->seed, 100000);
    return event;
}

static void add_event(struct maker *maker, struct made_trace *made, struct made_event event)
{
    char *text;
    if (event.memory)
        text = spell_memory_event(maker, &event);
    else
        text = spell_operator(maker, &event);
    event.start = made->text.length;
    buffer_add(&made->text, text);
    event.end = made->text.length;
    *ARRAY_PUSH(made->events) = event;
    free(text);
}

struct made_trace generate(uint64_t seed, size_t events, struct harm harm)
{
    const struct layout *layout = &layouts[seed % COUNT_OF(layouts)];
    /* Neighbouring seeds would start with like numbers. */
    struct maker maker = {.seed = seed * 7919 + 1, .harm = harm, .line_break = ""};
    maker.gap = PICK(&maker, gaps);
    if (layout->form != CHROME_LINES)
        maker.line_break = PICK(&maker, line_breaks);
    maker.shuffles = chance(&maker, 50);

    struct made_trace made = {.form = layout->form};
    buffer_add(&made.text, layout->opening);
    for (size_t i = 0; i < events; i++) {
        if (i > 0)
            buffer_add(&made.text, layout->separator);
        buffer_add(&made.text, maker.line_break);
        add_event(&maker, &made, invent_event(&maker, events));
    }
    buffer_add(&made.text, maker.line_break);
    buffer_add(&made.text, layout->closing);
    made.closed = made.text.length;
    buffer_add(&made.text, layout->ending);
    return made;
}

void generate_free(struct made_trace *made)
{
    buffer_free(&made->text);
    free(made->events.items);
}
