#include "time/from_log.h"

#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Records of a timings log */

/* Drops the phases and the total of the earlier record in that state. */
static void forget_record(struct timing *timing, enum timing_state state)
{
    size_t kept = 0;
    ARRAY_EACH (phase, timing->phases) {
        if (phase->state == state)
            continue;
        timing->phases.items[kept] = *phase;
        kept++;
    }
    timing->phases.count = kept;

    kept = 0;
    ARRAY_EACH (total, timing->totals) {
        if (total->state == state)
            continue;
        timing->totals.items[kept] = *total;
        kept++;
    }
    timing->totals.count = kept;
}

static void add_record(struct timing_log *log, struct log_entry *entry)
{
    struct timing *timing = log->timing;
    log->records++;
    struct total_time whole = {
        .section = SECTION_ALL,
        .state = entry->cold ? STATE_COLD : STATE_WARM,
        .record = log->records,
        .wall = entry->total,
        .cpu = UNKNOWN,
        .gpu_busy = UNKNOWN,
        .details = NAME_NONE,
    };
    if (!log->request->all_records)
        forget_record(timing, whole.state);

    /* Each distinct name of the record is one phase, which sums the rows of that name. */
    size_t first = timing->phases.count;
    for (uint32_t i = 0; i < names_count(&entry->names); i++) {
        uint32_t name = names_add(&timing->names, names_slice(&entry->names, i));
        *ARRAY_PUSH(timing->phases) =
            (struct phase_time){.state = whole.state, .record = whole.record, .name = name};
    }
    ARRAY_EACH (row, entry->rows) {
        struct phase_time *phase = &timing->phases.items[first + row->name];
        phase->count += row->count;
        phase->total += row->total;
    }
    timing_close_phases(timing, first, &whole);

    if (entry->details.length > 0)
        whole.details = names_add(&timing->names, buffer_slice(&entry->details));
    *ARRAY_PUSH(timing->totals) = whole;
}

/* Blocks of a Vulkan log */

/* The earliest rule that matches any row of the block names its section. Without one, its number does. */
static uint32_t section_of_block(struct timing_log *log, const struct log_entry *block)
{
    const rule_list *rules = log->request->rules;
    size_t rule = RULE_NONE;
    for (uint32_t i = 0; i < names_count(&block->names); i++) {
        size_t match = rules_match(rules, names_text(&block->names, i));
        rule = MINIMUM(rule, match);
    }
    if (rule != RULE_NONE)
        return timing_section(log->timing, rules->items[rule].label);

    char numbered[sizeof "block -9223372036854775808"];
    snprintf(numbered, sizeof numbered, "block %" PRId64, log->blocks);
    return timing_section(log->timing, numbered);
}

static void add_block(struct timing_log *log, const struct log_entry *block)
{
    struct timing *timing = log->timing;
    log->blocks++;
    uint32_t section = section_of_block(log, block);
    while (log->section_times.count <= section)
        *ARRAY_PUSH(log->section_times) = 0;

    ARRAY_EACH (row, block->rows) {
        uint32_t name = names_add(&timing->names, names_slice(&block->names, row->name));
        uint32_t place = timing_gpu_row(timing, section, name);
        struct operator_time *sum = &timing->operators.items[place];
        sum->count += row->count;
        sum->self += row->total;
        sum->total += row->total;
        log->section_times.items[section] += row->total;
        log->section_times.items[SECTION_ALL] += row->total;
    }
}

/* Both kinds of log */

void timing_add_entry(void *log, struct log_entry *entry)
{
    switch (entry->format) {
    case LOG_TIMINGS:
        add_record(log, entry);
        break;
    case LOG_VULKAN:
        add_block(log, entry);
        break;
    }
}

void timing_end_log(struct timing_log *log, finding_list *findings)
{
    for (uint32_t section = 0; section < log->section_times.count; section++) {
        *ARRAY_PUSH(log->timing->totals) = (struct total_time){
            .section = section,
            .state = STATE_NONE,
            .record = UNKNOWN,
            .wall = UNKNOWN,
            .cpu = UNKNOWN,
            .gpu_busy = log->section_times.items[section],
            .details = NAME_NONE,
        };
    }
    free(log->section_times.items);

    /* PHASE_UNACCOUNTED is the only phase whose time can be negative. */
    ARRAY_EACH (phase, log->timing->phases) {
        if (phase->total >= 0)
            continue;
        findings_add(findings, SEVERITY_WARNING,
                     "the phases of record %" PRId64 " add up to %s more than its total_s", phase->record,
                     units_time(-phase->total).text);
        findings_advise(findings, "they may overlap");
    }
}
