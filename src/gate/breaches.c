#include "gate/breaches.h"

#include "base/buffer.h"
#include "base/units.h"
#include "base/unknown.h"

#include <inttypes.h>

static const char *subject_name(const struct limits *limits)
{
    if (limits->reserved)
        return limits->relative ? "reserved rise" : "reserved peak";
    return limits->relative ? "rise" : "peak";
}

/* Frees the text. */
static void add_breach(finding_list *breaches, struct buffer *text)
{
    findings_add(breaches, SEVERITY_EXCEEDED, "%s", buffer_text(text));
    buffer_free(text);
}

/* Without a reference, or with one that lacks the device, that is 0. */
static int64_t failures_before(const struct device_comparison *row)
{
    return row->reference_failures == UNKNOWN ? 0 : row->reference_failures;
}

bool breaches_include_failures(const struct device_comparison *row, const struct limits *limits)
{
    return limits_have_any(limits) && !limits->allows_failures && row->slot->failures > failures_before(row);
}

static void judge_failures(const struct device_comparison *row, const struct contender *reference,
                           const struct limits *limits, finding_list *breaches)
{
    if (!breaches_include_failures(row, limits))
        return;
    struct worker_device place = row->slot->failing;
    struct buffer text = {0};
    comparison_write_place(&text, row->contender, place, place.device->failure_cycle);
    buffer_printf(&text, ": it ran out of memory (%s",
                  units_amount(row->slot->failures, "failed request").text);
    if (reference)
        buffer_printf(&text, ", against %" PRId64 " in %s", failures_before(row), reference->label);
    buffer_add(&text, "), so its peak is not all that it needs");
    add_breach(breaches, &text);
    findings_advise(breaches, "if the program recovers from that, give --allow-oom");
}

static void judge_peak(const struct device_comparison *row, const struct limits *limits,
                       finding_list *breaches)
{
    struct worker_device place = row->slot->highest;
    int64_t size = limits_subject(limits, place.device);
    if (!limits_exceed_peak(limits, size))
        return;
    struct buffer text = {0};
    comparison_write_place(&text, row->contender, place, place.device->peak_cycle);
    buffer_printf(&text, ": the %s of %s is %s over --max-peak %s", subject_name(limits),
                  units_bytes(size).text, units_bytes(size - limits->peak).text,
                  units_bytes(limits->peak).text);
    add_breach(breaches, &text);
}

static void judge_increase(const struct device_comparison *row, const struct contender *reference,
                           const struct limits *limits, finding_list *breaches)
{
    int64_t size = limits_subject(limits, row->slot->highest.device);
    int64_t before = limits_subject(limits, row->reference_device);
    if (!limits_exceed_increase(limits, size, before))
        return;
    int64_t increase = size - before;
    struct buffer text = {0};
    comparison_write_place(&text, row->contender, row->slot->highest, row->slot->highest.device->peak_cycle);
    buffer_printf(&text, ": the %s grew by %s", subject_name(limits), units_bytes(increase).text);
    if (before > 0)
        buffer_printf(&text, " (%s)", units_percent(unknown_ratio(increase, before)).text);
    else
        buffer_add(&text, " (from nothing)");
    buffer_printf(&text, " from %s, which is %s over --max-increase ", reference->label,
                  units_bytes(increase - limits_allowance(limits, before)).text);
    if (limits->increase.bytes == UNKNOWN)
        buffer_printf(&text, "%g%%", (double)limits->increase.millionths / MILLIONTHS_PER_PERCENT);
    else
        buffer_add(&text, units_bytes(limits->increase.bytes).text);
    add_breach(breaches, &text);
}

/* `contender` may be NULL. */
static int64_t count_unreserved_failures(const struct contender *contender)
{
    int64_t count = 0;
    if (contender)
        ARRAY_EACH (worker, contender->workers)
            count += worker->summary->unreserved_failures;
    return count;
}

void breaches_find_unreserved(const struct contender *contender, const struct contender *reference,
                              const struct limits *limits, finding_list *breaches)
{
    int64_t count = count_unreserved_failures(contender);
    if (!limits_have_any(limits) || limits->allows_failures || count <= count_unreserved_failures(reference))
        return;
    findings_add(breaches, SEVERITY_EXCEEDED, "%s: a device without reserved memory, such as the CPU, had %s",
                 contender->label, units_amount(count, "failed request").text);
    findings_advise(breaches, "if the program recovers from that, give --allow-oom");
}

void breaches_find(const struct device_comparison *row, const struct contender *reference,
                   const struct limits *limits, finding_list *breaches)
{
    if (!limits_have_any(limits))
        return;
    judge_failures(row, reference, limits, breaches);
    judge_peak(row, limits, breaches);
    if (row->reference_device)
        judge_increase(row, reference, limits, breaches);
}
