#include "base/order.h"
#include "base/unknown.h"
#include "memory/moment.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

#include <stdlib.h>

static const enum grouping groupings[] = {BY_OP,    BY_OUTER_OP, BY_PHASE, BY_MODULE,
                                          BY_FRAME, BY_STACK,    BY_ROLE};

enum { HIDDEN_CALLS = TRAIT_INTERNAL_CALL | TRAIT_GENERATED_CALL };

/* One device of a sample at the moment of a request, as brute force finds it. */
struct subject {
    const struct sample *sample;
    const struct brute_fate *fates;
    const struct moment_request *request;
    enum sample_device device;
    bool found;
    size_t position;
    int64_t time; /* since time zero */
    size_t cause; /* an event, or BRUTE_NO_EVENT */
};

static void find_failure(struct subject *subject, size_t first, size_t last)
{
    for (size_t i = first; i < last; i++) {
        const struct sample_event *event = &subject->sample->events.items[i];
        if (event->device == subject->device && event->failed) {
            subject->position = i;
            subject->time = event->time - brute_origin(subject->sample);
            subject->cause = i;
            return;
        }
    }
    subject->found = false;
}

static void find_moment(struct subject *subject, const struct device_summary *summary)
{
    const struct sample *sample = subject->sample;
    size_t first = brute_position(sample, sample->window.from);
    size_t last = brute_position(sample, sample->window.to + 1);
    subject->found = true;
    subject->cause = BRUTE_NO_EVENT;
    switch (subject->request->at.kind) {
    case AT_PEAK:
        subject->position = brute_peak_position(sample, subject->device, first, last);
        subject->time = summary->peak_time;
        if (subject->position > first)
            subject->cause = subject->position - 1;
        break;
    case AT_END:
        subject->position = last;
        subject->time = MINIMUM(sample->window.to, brute_extent(sample).to) - brute_origin(sample);
        break;
    case AT_FAILURE:
        find_failure(subject, first, last);
        break;
    case AT_TIME:
        subject->time = subject->request->at.time;
        subject->position = brute_position(sample, brute_origin(sample) + subject->time + 1);
        break;
    }
}

/* Whether the event's block is live at the moment, and was allocated where the request asks. */
static bool counts(const struct subject *subject, size_t event)
{
    if (!brute_is_live(subject->fates, event, subject->device, subject->position))
        return false;
    if (!subject->request->allocated_in)
        return true;
    int64_t time = subject->sample->events.items[event].time;
    ARRAY_EACH (span, *subject->request->allocated_in)
        if (span->time <= time && time < span->span.end)
            return true;
    return false;
}

/* The bytes and blocks that a row of that name must have. */
static struct owner expected_row(const struct subject *subject, enum grouping by, const char *name)
{
    const struct sample *sample = subject->sample;
    struct owner row = {0};
    int64_t in_blocks = 0;
    for (size_t i = 0; i < sample->events.count; i++) {
        if (!counts(subject, i))
            continue;
        char *owner = brute_owner(sample, subject->fates, i, by);
        if (strcmp(owner, name) == 0) {
            row.bytes += sample->events.items[i].bytes;
            row.blocks++;
        }
        in_blocks += sample->events.items[i].bytes;
        free(owner);
    }
    int64_t older = brute_older(sample, subject->fates, subject->device, subject->position);
    int64_t level = brute_level(sample, subject->device, subject->position);
    if (strcmp(name, "(before the trace)") == 0)
        return (struct owner){.bytes = older, .blocks = UNKNOWN};
    if (strcmp(name, "(unaccounted)") == 0)
        return (struct owner){.bytes = level - older - in_blocks, .blocks = UNKNOWN};
    return row;
}

static size_t count_blocks(const struct subject *subject)
{
    size_t count = 0;
    for (size_t i = 0; i < subject->sample->events.count; i++)
        if (counts(subject, i))
            count++;
    return count;
}

static void check_owners(const struct subject *subject, enum grouping by, const struct owners *owners)
{
    int64_t bytes = 0;
    int64_t blocks = 0;
    int64_t bytes_above = INT64_MAX;
    ARRAY_EACH (row, owners->rows) {
        struct owner expected = expected_row(subject, by, row->name);
        assert_int_equal(row->bytes, expected.bytes);
        assert_int_equal(row->blocks, expected.blocks);
        assert_true(row->bytes != 0 && row->bytes <= bytes_above);
        bytes_above = row->bytes;
        bytes += row->bytes;
        if (row->blocks == UNKNOWN)
            assert_null(subject->request->allocated_in);
        else
            blocks += row->blocks;
    }
    /* Each row is right, so these show that none is missing. */
    assert_int_equal(blocks, count_blocks(subject));
    if (!subject->request->allocated_in)
        assert_int_equal(bytes, brute_level(subject->sample, subject->device, subject->position));
}

static bool has_text(const struct explanation *explanation, uint32_t number, const char *expected)
{
    if (number == NAME_NONE || !expected)
        return number == NAME_NONE && !expected;
    return strcmp(names_text(&explanation->texts, number), expected) == 0;
}

static bool lists_event(const struct subject *subject, const struct explanation *explanation,
                        const struct listed_block *block, size_t number)
{
    const struct sample *sample = subject->sample;
    const struct sample_event *event = &sample->events.items[number];
    if (block->size != event->bytes || block->address != event->address ||
        block->time != event->time - brute_origin(sample))
        return false;
    const struct sample_span *op = brute_operator(sample, number);
    const char *op_name = op ? op->name : "(outside any operator)";
    const char *shapes = op ? op->shapes : NULL;
    char *owner = brute_owner(sample, subject->fates, number, subject->request->by);
    bool same = has_text(explanation, block->owner, owner) && has_text(explanation, block->op, op_name) &&
                has_text(explanation, block->shapes, shapes);
    free(owner);
    return same;
}

static bool is_listed(const struct subject *subject, const struct explanation *explanation, size_t event)
{
    ARRAY_EACH (block, explanation->blocks)
        if (lists_event(subject, explanation, block, event))
            return true;
    return false;
}

static void assert_in_order(const struct listed_block *above, const struct listed_block *below)
{
    if (above->size != below->size)
        assert_true(above->size > below->size);
    else if (above->time != below->time)
        assert_true(above->time < below->time);
    else
        assert_true(above->address <= below->address);
}

static void check_blocks(const struct subject *subject, const struct explanation *explanation)
{
    if (!subject->request->list_blocks) {
        assert_int_equal(explanation->blocks.count, 0);
        return;
    }
    assert_int_equal(explanation->blocks.count, count_blocks(subject));
    for (size_t i = 0; i < subject->sample->events.count; i++)
        if (counts(subject, i))
            assert_true(is_listed(subject, explanation, i));
    for (size_t i = 1; i < explanation->blocks.count; i++)
        assert_in_order(&explanation->blocks.items[i - 1], &explanation->blocks.items[i]);
}

/* A line for each frame. The caller frees it. */
static char *write_stack(const struct sample *sample, const struct sample_event *event)
{
    struct buffer stack = {0};
    ARRAY_EACH (span, sample->spans)
        if (brute_is_open(span, event->thread, event->time) &&
            !(span->traits & (HIDDEN_CALLS | TRAIT_STEP | TRAIT_LAUNCH)))
            buffer_printf(&stack, "%s\n", sample_lasting_name(span));
    return buffer_text(&stack);
}

/* `stacks` has one for each event that counts, and NULL for the others. */
static int64_t bytes_under(const struct sample *sample, char *const *stacks, const char *start, size_t length)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < sample->events.count; i++)
        if (stacks[i] && strncmp(stacks[i], start, length) == 0)
            bytes += sample->events.items[i].bytes;
    return bytes;
}

static void check_shared_stack(const struct subject *subject, const struct explanation *explanation)
{
    const struct sample *sample = subject->sample;
    char **stacks = (char **)alloc_zeroed(sample->events.count, sizeof *stacks);
    for (size_t i = 0; i < sample->events.count; i++)
        if (counts(subject, i))
            stacks[i] = write_stack(sample, &sample->events.items[i]);
    int64_t all = bytes_under(sample, stacks, "", 0);
    struct slice longest = slice_of("");
    int64_t shared = 0;
    for (size_t i = 0; i < sample->events.count; i++) {
        for (size_t at = 0; stacks[i] && stacks[i][at]; at++) {
            if (stacks[i][at] != '\n' || at < longest.length ||
                2 * bytes_under(sample, stacks, stacks[i], at + 1) <= all)
                continue;
            longest = (struct slice){.data = stacks[i], .length = at + 1};
            shared = bytes_under(sample, stacks, longest.data, longest.length);
        }
    }

    struct buffer actual = {0};
    ARRAY_EACH (name, explanation->stack)
        buffer_printf(&actual, "%s\n", names_text(&explanation->texts, *name));
    assert_true(slice_is(longest, buffer_text(&actual)));
    assert_int_equal(explanation->stack_bytes, shared);
    buffer_free(&actual);
    for (size_t i = 0; i < sample->events.count; i++)
        free(stacks[i]);
    free((void *)stacks);
}

static void check_cause(const struct subject *subject, const struct explanation *explanation)
{
    if (subject->cause == BRUTE_NO_EVENT) {
        assert_int_equal(explanation->cause.memory.bytes, 0);
        assert_int_equal(explanation->phase, NAME_NONE);
        if (subject->request->allocated_in)
            check_shared_stack(subject, explanation);
        else
            assert_int_equal(explanation->stack.count, 0);
        return;
    }
    const struct sample_event *cause = &subject->sample->events.items[subject->cause];
    assert_int_equal(explanation->cause.time, cause->time);
    assert_int_equal(explanation->cause.memory.bytes, cause->bytes);
    char *phase = brute_owner(subject->sample, subject->fates, subject->cause, BY_PHASE);
    assert_true(has_text(explanation, explanation->phase, phase));
    free(phase);

    size_t depth = 0;
    ARRAY_EACH (span, subject->sample->spans) {
        if (!brute_is_open(span, cause->thread, cause->time) || (span->traits & HIDDEN_CALLS))
            continue;
        assert_true(depth < explanation->stack.count);
        const char *name = (span->traits & TRAIT_STEP) ? span->name : sample_lasting_name(span);
        assert_true(has_text(explanation, explanation->stack.items[depth], name));
        depth++;
    }
    assert_int_equal(explanation->stack.count, depth);
}

static void check_explanation(const struct subject *subject, const struct explanation *explanation)
{
    assert_int_equal(explanation->found, subject->found);
    assert_int_equal(explanation->addressed, brute_has_addresses(subject->sample, subject->device));
    check_cause(subject, explanation);
    if (!subject->found) {
        assert_int_equal(explanation->owners.rows.count, 0);
        return;
    }
    assert_int_equal(explanation->time, subject->time);
    assert_int_equal(explanation->level, brute_level(subject->sample, subject->device, subject->position));
    check_owners(subject, subject->request->by, &explanation->owners);
    check_owners(subject, BY_OP, &explanation->operators);
    check_owners(subject, BY_ROLE, &explanation->roles);
    check_owners(subject, BY_PHASE, &explanation->phases);
    check_blocks(subject, explanation);
}

static void check_findings(const struct sample *sample, const finding_list *findings)
{
    bool guessed = false;
    ARRAY_EACH (device, sample->summary.devices)
        if (device->events > 0 && !brute_has_addresses(sample, sample_device_named(device->name)))
            guessed = true;
    assert_int_equal(findings->count, guessed ? 1 : 0);
    if (guessed)
        sample_assert_finding(
            &findings->items[0], SEVERITY_WARNING,
            "it has no addresses, so frees are paired with allocations by size and owners are "
            "an estimate; a current PyTorch records addresses with profile_memory=True");
}

static void check_request(struct sample *sample, const struct brute_fate *fates,
                          const struct moment_request *request)
{
    struct explanation explanations[SAMPLE_DEVICE_COUNT];
    struct log_options options = sample_log_options(request->by);
    options.steps = request->allocated_in;
    struct block_log log = sample_log(&sample->trace, &sample->summary, options);
    moment_explain(&log, sample->window, &sample->summary, request, explanations);
    block_log_free(&log);
    for (size_t i = 0; i < sample->summary.devices.count; i++) {
        const struct device_summary *summary = &sample->summary.devices.items[i];
        struct subject subject = {
            .sample = sample,
            .fates = fates,
            .request = request,
            .device = sample_device_named(summary->name),
        };
        find_moment(&subject, summary);
        check_explanation(&subject, &explanations[i]);
        explanation_free(&explanations[i]);
    }
    finding_list findings = {0};
    summary_warn_of_guesses(&sample->summary, &sample->trace, &findings);
    check_findings(sample, &findings);
    findings_free(&findings);
}

static void check_every_grouping(struct sample *sample, struct moment_request request)
{
    struct brute_fate *fates = brute_fates(sample);
    for (size_t i = 0; i < COUNT_OF(groupings); i++) {
        request.by = groupings[i];
        request.list_blocks = random_below(&sample->random, 2) == 0;
        check_request(sample, fates, &request);
    }
    free(fates);
}

static void check_peak(struct sample *sample)
{
    check_every_grouping(sample, (struct moment_request){.at = {.kind = AT_PEAK}});
}

static void check_end(struct sample *sample)
{
    check_every_grouping(sample, (struct moment_request){.at = {.kind = AT_END}});
}

static void check_failure(struct sample *sample)
{
    check_every_grouping(sample, (struct moment_request){.at = {.kind = AT_FAILURE}});
}

static void check_time(struct sample *sample)
{
    int64_t time = sample_random_time(sample) - brute_origin(sample);
    check_every_grouping(sample, (struct moment_request){.at = {.kind = AT_TIME, .time = time}});
}

static void check_survivors(struct sample *sample)
{
    record_list spans = {0};
    ARRAY_EACH (span, sample->spans)
        if (span->traits & (TRAIT_STEP | TRAIT_BACKWARD))
            *ARRAY_PUSH(spans) = (struct record){.time = span->start, .span = {.end = span->end}};
    check_every_grouping(sample, (struct moment_request){.at = {.kind = AT_END}, .allocated_in = &spans});
    free(spans.items);
}

static void owners_at_the_peak_match_brute_force(void **state)
{
    sample_check_random(check_peak);
}

static void owners_at_the_end_match_brute_force(void **state)
{
    sample_check_random(check_end);
}

static void owners_at_a_failed_request_match_brute_force(void **state)
{
    sample_check_random(check_failure);
}

static void owners_at_a_time_match_brute_force(void **state)
{
    sample_check_random(check_time);
}

static void survivors_of_overlapping_spans_match_brute_force(void **state)
{
    sample_check_random(check_survivors);
}

static void the_cause_lies_in_the_step_of_its_own_thread(void **state)
{
    const struct sample_span steps[] = {SAMPLE_STEP(1, 1, 100),
                                        SAMPLE_STEP(2, 10, 110, .thread = 1, .lasting_name = "ProfilerStep")};
    const struct sample_event event = {.time = 25, .thread = 1, .bytes = 8, .total = 8, .address = 512};
    struct sample sample;
    sample_make(&sample, &event, 1, steps, COUNT_OF(steps));
    sample.window = WINDOW_WHOLE;
    summary_measure(&sample.trace, sample.window, NULL, &sample.summary);
    check_peak(&sample);
    sample_free(&sample);
}

UNIT_SUITE(moment)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(owners_at_the_peak_match_brute_force),
        SAMPLE_TEST(owners_at_the_end_match_brute_force),
        SAMPLE_TEST(owners_at_a_failed_request_match_brute_force),
        SAMPLE_TEST(owners_at_a_time_match_brute_force),
        SAMPLE_TEST(survivors_of_overlapping_spans_match_brute_force),
        cmocka_unit_test(the_cause_lies_in_the_step_of_its_own_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
