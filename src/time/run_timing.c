#include "time/run_timing.h"

#include "base/text_match.h"
#include "base/units.h"
#include "base/unknown.h"
#include "model/device_choice.h"
#include "model/pytorch.h"
#include "model/wants.h"
#include "time/from_trace.h"

unsigned run_timing_wants(const struct window_request *window)
{
    unsigned wants = WANT_STEPS | WANT_PHASES | WANT_OPERATORS | WANT_LAUNCHES | WANT_GPU | WANT_SHAPES;
    /* Memory events give time zero, so that a window means the same in every command. */
    if (window->from != UNKNOWN || window->to != UNKNOWN)
        wants |= WANT_MEMORY;
    return wants;
}

bool run_timing_check_trace(const struct trace *trace, bool shapes_asked, finding_list *findings,
                            struct error *error)
{
    if (!trace->work.any) {
        if (trace->async_spans > 0)
            error_set(error, "it has no spans of work but %s, which lie on no thread and are not ranked",
                      units_amount(trace->async_spans, "async span").text);
        else
            error_set(error, "it has no spans of work among its %s",
                      units_amount(trace->event_count, "event").text);
        if (trace->producer == PRODUCER_OTHER)
            error_advise(error, "record events of type X, or B and E");
        else
            error_advise(error, "record with activities=[ProfilerActivity.CPU]");
        return false;
    }
    if (trace->has_endless_spans) {
        error_set(error, "its spans last more than 292 years in all, which cannot be added up");
        error_advise(error, "check that each dur is in microseconds");
        return false;
    }
    if (trace->async_spans > 0)
        findings_add(findings, SEVERITY_NOTE, "the ranking leaves out %s, since those lie on no thread",
                     units_amount(trace->async_spans, "async span").text);
    if (trace->has.work_of_several_processes) {
        findings_add(
            findings, SEVERITY_WARNING,
            "it holds several processes, whose times are added up and whose launches cannot be told apart");
        findings_advise(findings, "GPU time may go to the wrong operator, so time each rank's own file");
    }
    if (trace->unranked_spans > 0)
        findings_add(
            findings, SEVERITY_NOTE,
            "%s of other categories than PyTorch's operators, annotations and GPU work are not ranked",
            units_amount(trace->unranked_spans, "span").text);
    if (shapes_asked && !trace->has.shapes) {
        findings_add(findings, SEVERITY_NOTE, "it has no input shapes");
        findings_advise(findings, "record with record_shapes=True to see them");
    }
    return true;
}

bool run_timing_keeps(const struct operator_filter *filter, const char *name, bool gpu)
{
    bool keeps_name = filter->pattern_count == 0;
    for (size_t i = 0; i < filter->pattern_count && !keeps_name; i++)
        keeps_name = text_matches(filter->patterns[i], name);
    if (!keeps_name)
        return false;
    if (gpu)
        return device_choice_includes_gpus(filter->device_choice);
    return device_choice_includes(filter->device_choice, "cpu");
}

void run_timing_check_filter(const struct timing *timing, const struct operator_filter *filter,
                             finding_list *findings)
{
    if (filter->pattern_count == 0 && !filter->device_choice)
        return;
    ARRAY_EACH (row, timing->operators)
        if (run_timing_keeps(filter, names_text(&timing->names, row->name), row->gpu))
            return;
    if (filter->pattern_count == 0) {
        findings_add(findings, SEVERITY_WARNING, "no operator ran on --device %s", filter->device_choice);
        return;
    }
    findings_add(findings, SEVERITY_WARNING, "no operator matches --name");
    const char *on_brackets = "";
    for (size_t i = 0; i < filter->pattern_count && on_brackets[0] == '\0'; i++)
        on_brackets = text_advice_on_brackets(filter->patterns[i]);
    findings_advise(findings, "a pattern must match a whole name, as 'aten::*mm' does%s", on_brackets);
}

static bool matches_any_name(const struct timing *timing, const struct rule *rule)
{
    for (uint32_t i = 0; i < names_count(&timing->names); i++)
        if (rules_one_matches(rule, names_text(&timing->names, i)))
            return true;
    return false;
}

void run_timing_check_rules(const struct timing *timing, const rule_list *rules, finding_list *findings)
{
    /* A rule without a bracket gets no note, since it may well be meant for other runs. */
    ARRAY_EACH (rule, *rules) {
        const char *on_brackets = text_advice_on_brackets(rule->pattern);
        if (on_brackets[0] != '\0' && !matches_any_name(timing, rule))
            findings_add(findings, SEVERITY_NOTE, "nothing matches the rule '%s'%s", rule->pattern,
                         on_brackets);
    }
}

void run_timing_note_blind_spots(const struct timing *timing, const struct trace *trace,
                                 finding_list *findings)
{
    double unowned_share = 0;
    int64_t unnamed_calls = 0;
    ARRAY_EACH (row, timing->operators) {
        if (row->section != SECTION_ALL)
            continue;
        struct slice name = names_slice(&timing->names, row->name);
        if (row->gpu && (slice_is(name, OUTSIDE_OPERATORS) || slice_is(name, GPU_TIME_NO_LAUNCH)))
            unowned_share += row->share;
        if (!row->gpu && slice_is(name, "unknown") && trace->producer != PRODUCER_OTHER)
            unnamed_calls += row->count;
    }
    if (unowned_share > 0.5) {
        findings_add(findings, SEVERITY_NOTE,
                     "%s of the GPU's time lies outside any operator, as that of a replayed CUDA graph does",
                     units_percent(unowned_share).text);
        findings_advise(findings, "--kernels names it");
    }
    if (unnamed_calls > 0) {
        findings_add(findings, SEVERITY_NOTE,
                     "the row 'unknown' has %s, whose names PyTorch may have replaced for not being ASCII",
                     units_amount(unnamed_calls, "span").text);
        findings_advise(findings, "give record_function names in ASCII");
    }
}
