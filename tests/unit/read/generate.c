#include "unit/read/generate.h"

#include "unit/suite.h"

#include <inttypes.h>

#define PICK(list) ((list)[random_below(&maker->seed, COUNT_OF(list))])

struct maker {
    uint64_t seed;
    struct harm harm;
    const char *gap, *line;
    bool shuffles;
};

static bool chance(struct maker *maker, uint32_t percent)
{
    return random_below(&maker->seed, 100) < percent;
}

/* Frees the members. */
static char *join(struct maker *maker, char **members, size_t count)
{
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        size_t pick = maker->shuffles ? i + random_below(&maker->seed, (uint32_t)(count - i)) : i;
        buffer_printf(&text, "%s%s%s", i ? "," : "{", maker->line, members[pick]);
        free(members[pick]);
        members[pick] = members[i];
    }
    buffer_printf(&text, "%s}", maker->line);
    return buffer_text(&text);
}

/* Frees the value. */
static char *member(const struct maker *maker, const char *key, char *value)
{
    char *text = alloc_printf("\"%s\":%s%s", key, maker->gap, value);
    free(value);
    return text;
}

static char *spell_time(struct maker *maker, int64_t time)
{
    if (chance(maker, 10))
        return alloc_printf("%" PRId64 "e-3", time);
    const char *quote = chance(maker, 10) ? "\"" : "";
    return alloc_printf("%s%" PRId64 ".%03" PRId64 "%s", quote, time / 1000, time % 1000, quote);
}

static char *write_memory(struct maker *maker, struct made_event *event)
{
    static const char *const garbled[] = {"10?48", "10 48", "10,48", "10\"48", "",
                                          "nan",   "0x1f",  "1.5",   "null",   "10}48"};
    const char *keys[] = {"Bytes", "Total Allocated", "Device Type", "Device Id"};
    int64_t values[] = {event->bytes, event->total, 1, event->device};
    event->lost = chance(maker, maker->harm.memory);
    size_t hit = event->lost ? random_below(&maker->seed, COUNT_OF(keys)) : SIZE_MAX;
    char *args[COUNT_OF(keys) + 1] = {
        member(maker, "finished", alloc_text(chance(maker, maker->harm.spans) ? "False" : "false"))};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        args[i + 1] =
            member(maker, keys[i],
                   i == hit ? alloc_text(PICK(garbled))
                            : alloc_printf("%" PRId64 "%s", values[i], chance(maker, 5) ? ".0" : ""));
    char *members[] = {member(maker, "ph", alloc_text("\"i\"")),
                       member(maker, "name", alloc_text("\"[memory]\"")),
                       member(maker, "ts", spell_time(maker, event->time)), NULL};
    members[3] = member(maker, "args", join(maker, args, COUNT_OF(args)));
    return join(maker, members, COUNT_OF(members));
}

static char *write_span(struct maker *maker, const struct made_event *event)
{
    static const char *const sound_names[] = {"aten::mm", "k<{lambda()#1}>", "[memory] {",
                                              "a\\\"}, {\\\"ph\\\": 1", "é模"};
    static const char *const broken_names[] = {"a\"b",
                                               "f(\"x\", \"y\")\n(1): g",
                                               "C:\\Users\\x.py(1): f",
                                               "C:\\work\\",
                                               "\x01\x1b[2J\xff",
                                               "{\"a\": \"b\", \"c\": \"d\"}(7): run",
                                               "\"",
                                               "x\"}",
                                               "say \"hi\", \"there\": 1",
                                               "{{\"[",
                                               "\"]}"};
    static const char *const sound_args[] = {"[[8, 16], []]", "{\"name\": \"[memory]\", \"ts\": 5}", "\"}\"",
                                             "18446744073709551615"};
    static const char *const broken_args[] = {"",         "N/A",           "0x7f00",  "-inf",      "1, ",
                                              "\"a\"b\"", "[\"a\"b\", 1]", "[1, 2,]", "1 \"b\": 2"};
    bool hit = chance(maker, maker->harm.spans), in_name = chance(maker, 60);
    char *arg = member(maker, "note", alloc_text(hit && !in_name ? PICK(broken_args) : PICK(sound_args)));
    char *name = alloc_printf("\"%s\"", hit && in_name ? PICK(broken_names) : PICK(sound_names));
    char *members[] = {member(maker, "ph", alloc_text("\"X\"")),
                       member(maker, "cat", alloc_text("\"cpu_op\"")),
                       member(maker, "name", name),
                       member(maker, "pid", alloc_text("7")),
                       member(maker, "tid", alloc_text("7")),
                       member(maker, "dur", alloc_text("4")),
                       member(maker, "ts", spell_time(maker, event->time)),
                       member(maker, "args", join(maker, &arg, 1))};
    return join(maker, members, COUNT_OF(members));
}

struct made_trace generate(uint64_t seed, size_t events, struct harm harm)
{
    static const char *const gaps[] = {"", " ", " \t"}, *const lines[] = {"", " ", "\n    ", "\r\n\t"};
    struct maker state = {.seed = seed * 7919 + 1, .harm = harm}, *maker = &state;
    struct made_trace made = {.form = (enum form)(seed % 3)};
    maker->gap = PICK(gaps);
    maker->line = made.form == FORM_LINES ? "" : PICK(lines);
    maker->shuffles = chance(maker, 50);
    buffer_add(&made.text, made.form == FORM_OBJECT  ? "{\"schemaVersion\": 1, \"traceEvents\": ["
                           : made.form == FORM_ARRAY ? "["
                                                     : "");
    made.opened = made.text.length;
    for (size_t i = 0; i < events; i++) {
        struct made_event event = {.memory = chance(maker, 50), .device = chance(maker, 30)};
        event.time = 1700000000000000001 + INT64_C(500) * random_below(&maker->seed, (uint32_t)events);
        event.bytes = INT64_C(512) * random_below(&maker->seed, 4000) - 1000000;
        event.total = INT64_C(512) * random_below(&maker->seed, 100000);
        buffer_printf(&made.text, "%s%s", !i ? "" : made.form == FORM_LINES ? "\n" : ",", maker->line);
        char *text = event.memory ? write_memory(maker, &event) : write_span(maker, &event);
        event.start = made.text.length;
        buffer_add(&made.text, text);
        event.end = made.text.length;
        *ARRAY_PUSH(made.events) = event;
        free(text);
    }
    buffer_printf(&made.text, "%s%s", maker->line, made.form == FORM_LINES ? "\n" : "]");
    made.closed = made.text.length;
    buffer_add(&made.text, made.form == FORM_OBJECT ? ", \"traceName\": \"synthetic\"}\n" : "");
    return made;
}

void generate_free(struct made_trace *made)
{
    buffer_free(&made->text);
    free(made->events.items);
}
