#include "analysis/time/run_timing.h"

#include "analysis/device_choice.h"
#include "base/text_match.h"
#include "base/units.h"
#include "base/unknown.h"
#include "model/wants.h"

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
        error_set(error, "it has no spans of work among its %s",
                  units_amount(trace->event_count, "event").text);
        error_advise(error, "record with activities=[ProfilerActivity.CPU]");
        return false;
    }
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

static bool keeps_name(const struct operator_filter *filter, const char *name)
{
    if (filter->pattern_count == 0)
        return true;
    for (size_t i = 0; i < filter->pattern_count; i++)
        if (text_matches(filter->patterns[i], name))
            return true;
    return false;
}

bool run_timing_keeps(const struct operator_filter *filter, const char *name, bool gpu)
{
    if (!keeps_name(filter, name))
        return false;
    if (gpu)
        return device_choice_includes_gpus(filter->device_choice);
    return device_choice_includes(filter->device_choice, "cpu");
}

void run_timing_check_filter(const struct timing *timing, const struct operator_filter *filter,
                             finding_list *findings)
{
    if (filter->pattern_count == 0)
        return;
    ARRAY_EACH (row, timing->operators)
        if (run_timing_keeps(filter, names_text(&timing->names, row->name), row->gpu))
            return;
    findings_add(findings, SEVERITY_WARNING, "no operator matches --name");
    findings_advise(findings, "a pattern must match a whole name, as 'aten::*mm' does");
}
