#include "unit/model/spelled.h"

#include "model/join.h"
#include "model/levels.h"
#include "unit/base/sandbox.h"
#include "unit/formats/digest.h"
#include "unit/formats/quotes.h"
#include "unit/suite.h"

#include <inttypes.h>
#include <stdlib.h>

struct trace spelled_load(const char *quoted)
{
    struct read_options options = {.wants = WANT_EVERYTHING, .threads = 1};
    char *text = quotes_doubled(quoted);
    struct trace trace;
    struct error error;
    if (!digest_load(slice_of(text), &options, &trace, &error))
        fail_msg("%s", error.cause);
    free(text);
    return trace;
}

struct trace spelled_join(const char *const *quoted)
{
    struct trace trace = {0};
    struct error error;
    struct join join = join_open(&trace);
    for (int64_t number = 1; quoted[number - 1]; number++) {
        struct trace cycle = spelled_load(quoted[number - 1]);
        char *path = alloc_printf("c%" PRId64, number);
        assert_true(join_fits(&join, &cycle));
        assert_true(join_add(&join, &cycle, number, path, &error));
        free(path);
        trace_free(&cycle);
    }
    assert_true(join_finish(&join, &error));
    join_close(&join);
    return trace;
}

void spelled_write(const char *path, const char *quoted)
{
    char *text = quotes_doubled(quoted);
    sandbox_write(path, slice_of(text));
    free(text);
}

void spelled_assert_levels(struct trace *trace, const char *expected)
{
    struct buffer actual = {0};
    struct levels levels;
    struct change change;
    levels_open(&levels, trace);
    while (levels_step(&levels, LATEST_TIME, &change))
        if (change.kind == CHANGE_REAL)
            buffer_printf(&actual, "%s=%" PRId64 " ", trace->devices.items[change.event.device].name,
                          change.after);
    levels_close(&levels);
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
}

void spelled_assert_findings(const finding_list *findings, const char *expected)
{
    struct buffer actual = {0};
    ARRAY_EACH (finding, *findings) {
        finding_write(finding, &actual);
        buffer_add(&actual, "\n");
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
}
