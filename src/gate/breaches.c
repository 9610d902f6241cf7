#include "gate/breaches.h"

#include "base/buffer.h"
#include "base/units.h"
#include "base/unknown.h"

#include <inttypes.h>
#include <string.h>

#define IN_NEXT_STEP "as predicted for the second step, "
#define FAILURE_REMEDY "if the program recovers from that, give --allow-oom"

/* One device */

static const char *subject_name(const struct limits *limits)
{
    if (limits->reserved)
        return limits->relative ? "reserved rise" : "reserved peak";
    return limits->relative ? "rise" : "peak";
}

/* Blames that worker and cycle in the row, and returns a text that starts by naming them. */
static struct buffer start_breach(struct device_comparison *row, struct worker_device place, int64_t cycle)
{
    row->blamed = place;
    row->blamed_cycle = cycle;
    struct buffer text = {0};
    comparison_write_place(&text, row->job, place, cycle);
    return text;
}

/* Adds the breach, and frees its text. */
static void finish_breach(finding_list *breaches, struct buffer *text)
{
    findings_add(breaches, SEVERITY_EXCEEDED, "%s", buffer_text(text));
    buffer_free(text);
}

static void check_failures(struct device_comparison *row, const struct limits *limits, finding_list *breaches)
{
    /* Only an increase is measured from the reference. UNKNOWN is below 0. */
    bool uses_reference = row->reference && limits_have_increase(limits);
    int64_t before = uses_reference ? MAXIMUM(row->reference_failures, 0) : 0;
    row->fails_for_failures = limits_forbid_failures(limits) && row->slot->failures > before;
    if (!row->fails_for_failures)
        return;
    struct buffer text = start_breach(row, row->slot->failing, row->slot->failing.device->failure_cycle);
    buffer_printf(&text, ": it ran out of memory (%s",
                  units_amount(row->slot->failures, "failed request").text);
    if (uses_reference)
        buffer_printf(&text, ", against %" PRId64 " in \"%s\"", before, row->reference->label);
    buffer_add(&text, "), so its peak is not all that it needs");
    finish_breach(breaches, &text);
    findings_advise(breaches, FAILURE_REMEDY);
}

static void check_peak(struct device_comparison *row, const struct limits *limits, finding_list *breaches)
{
    struct worker_device place = row->slot->highest;
    int64_t size = limits_subject(limits, place.device);
    bool is_of_next_step = !limits_exceed_peak(limits, size);
    if (is_of_next_step) {
        place = row->slot->next_highest;
        size = limits_next_subject(limits, place.device);
    }
    if (!limits_exceed_peak(limits, size))
        return;
    struct buffer text = start_breach(row, place, place.device->peak_cycle);
    buffer_printf(&text, ": %sthe %s", is_of_next_step ? IN_NEXT_STEP : "", subject_name(limits));
    /* A figure that rounds to the limit would seem to be over itself. */
    if (strcmp(units_bytes(size).text, units_bytes(limits->peak).text) != 0)
        buffer_printf(&text, " of %s", units_bytes(size).text);
    buffer_printf(&text, " is %s over --max-peak %s", units_bytes(size - limits->peak).text,
                  units_bytes(limits->peak).text);
    finish_breach(breaches, &text);
}

/* The device of a reference that is a first step alone, where the row has later steps; else NULL. */
static const struct device_summary *find_lone_reference(const struct device_comparison *row,
                                                        const struct compared_slot *counterpart)
{
    if (!counterpart || row->slot->next_highest.device->next_step_adds > 0)
        return NULL;
    return counterpart->next_highest.device->next_step_adds > 0 ? counterpart->next_highest.device : NULL;
}

/* Whether the reference is the saved summary of a first step alone, where the row has later steps. Such a
 * reference has no prediction of its next step. */
static bool is_saved_first_step(const struct device_comparison *row, const struct compared_slot *counterpart)
{
    const struct compared_worker *saved = counterpart ? counterpart->highest.worker : NULL;
    return saved && !saved->run && saved->recorded_steps == 1 &&
           row->slot->highest.worker->recorded_steps > 1;
}

static void check_increase(struct device_comparison *row, const struct limits *limits, finding_list *breaches)
{
    struct worker_device place = row->slot->highest;
    int64_t size = limits_subject(limits, place.device);
    int64_t before = limits_subject(limits, row->reference_device);
    const struct compared_slot *counterpart = compared_job_find_slot(row->reference, row->slot->slot);
    const struct device_summary *lone = find_lone_reference(row, counterpart);
    if (lone && limits_exceed_increase(limits, size, before)) {
        before = limits_next_subject(limits, lone);
        row->depends_on_next_step = !limits_exceed_increase(limits, size, before);
    }
    if (is_saved_first_step(row, counterpart) && limits_exceed_increase(limits, size, before)) {
        row->depends_on_next_step = true;
        return;
    }
    bool is_of_next_step = !limits_exceed_increase(limits, size, before) && counterpart &&
                           compared_worker_shows_later_steps(counterpart->highest.worker);
    if (is_of_next_step) {
        place = row->slot->next_highest;
        size = limits_next_subject(limits, place.device);
        before = limits_next_subject(limits, counterpart->next_highest.device);
    }
    if (!limits_exceed_increase(limits, size, before))
        return;
    int64_t increase = size - before;
    struct buffer text = start_breach(row, place, place.device->peak_cycle);
    buffer_printf(&text, ": %sthe %s grew by %s", is_of_next_step ? IN_NEXT_STEP : "", subject_name(limits),
                  units_bytes(increase).text);
    if (before > 0)
        buffer_printf(&text, " (%s)", units_percent(unknown_ratio(increase, before)).text);
    else
        buffer_add(&text, " (from nothing)");
    buffer_printf(&text, " against \"%s\". That is %s more than --max-increase ", row->reference->label,
                  units_bytes(increase - limits_allowance(limits, before)).text);
    if (limits->increase.bytes == UNKNOWN)
        buffer_printf(&text, "%g%%", (double)limits->increase.millionths / MILLIONTHS_PER_PERCENT);
    else
        buffer_add(&text, units_bytes(limits->increase.bytes).text);
    buffer_add(&text, " allows");
    finish_breach(breaches, &text);
}

void breaches_find(struct device_comparison *row, const struct limits *limits, finding_list *breaches)
{
    row->blamed = row->slot->highest;
    row->blamed_cycle = row->blamed.device->peak_cycle;
    check_failures(row, limits, breaches);
    check_peak(row, limits, breaches);
    if (row->reference_device)
        check_increase(row, limits, breaches);
}

/* The job as a whole */

static void add_breach_of_worker(const struct compared_job *job, const struct compared_worker *worker,
                                 const char *fault, finding_list *breaches)
{
    struct buffer text = {0};
    comparison_write_place(&text, job, (struct worker_device){.worker = worker}, UNKNOWN);
    buffer_printf(&text, ": %s", fault);
    finish_breach(breaches, &text);
    findings_advise(breaches, FAILURE_REMEDY);
}

/* `job` may be NULL. */
static int64_t count_other_failures(const struct compared_job *job)
{
    int64_t count = 0;
    if (job)
        ARRAY_EACH (worker, job->workers)
            count += worker->summary->other_failures;
    return count;
}

const struct compared_worker *breaches_find_other_failures(const struct compared_job *job,
                                                           const struct compared_job *reference,
                                                           const struct limits *limits,
                                                           finding_list *breaches)
{
    int64_t before = limits_have_increase(limits) ? count_other_failures(reference) : 0;
    if (!limits_forbid_failures(limits) || count_other_failures(job) <= before)
        return NULL;
    const struct compared_worker *worker = job->workers.items;
    while (worker->summary->other_failures == 0)
        worker++;
    add_breach_of_worker(job, worker,
                         "it ran out of memory outside the window, or on a device that is not compared",
                         breaches);
    return worker;
}

const struct compared_worker *breaches_find_last_failure(const struct compared_job *job,
                                                         const struct limits *limits, finding_list *breaches)
{
    if (!limits_forbid_failures(limits))
        return NULL;
    ARRAY_EACH (worker, job->workers) {
        if (!worker->summary->ends_in_failure)
            continue;
        add_breach_of_worker(job, worker, "it ran out of memory, and allocated nothing more", breaches);
        return worker;
    }
    return NULL;
}
