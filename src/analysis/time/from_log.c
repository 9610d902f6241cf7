#include "analysis/time/from_log.h"

#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>

static uint32_t adopt_name(struct timing *timing, const struct log_entry *entry, const struct log_row *row)
{
    return names_add(&timing->names, names_slice(&entry->names, row->name));
}

static void forget_state(struct timing *timing, enum timing_state state)
{
    size_t phases = 0, totals = 0;
    ARRAY_EACH (phase, timing->phases)
        if (phase->state != state)
            timing->phases.items[phases++] = *phase;
    ARRAY_EACH (total, timing->totals)
        if (total->state != state)
            timing->totals.items[totals++] = *total;
    timing->phases.count = phases;
    timing->totals.count = totals;
}

static void take_record(struct timing_log *log, struct log_entry *entry)
{
    struct timing *timing = log->timing;
    enum timing_state state = entry->cold ? STATE_COLD : STATE_WARM;
    int64_t record = ++log->records;
    if (!log->request->all_records)
        forget_state(timing, state);
    /* The entry numbers its names in order of first sight, so a name's number is its row's place. */
    size_t first = timing->phases.count;
    ARRAY_EACH (row, entry->rows) {
        if (first + row->name == timing->phases.count)
            *ARRAY_PUSH(timing->phases) =
                (struct phase_time){.state = state, .record = record, .name = adopt_name(timing, entry, row)};
        timing->phases.items[first + row->name].count++;
        timing->phases.items[first + row->name].total += row->total;
    }
    timing_close_phases(timing, first, state, record, entry->total);
    uint32_t details =
        entry->details.length ? names_add(&timing->names, buffer_slice(&entry->details)) : NAME_NONE;
    *ARRAY_PUSH(timing->totals) =
        (struct total_time){SECTION_ALL, state, record, entry->total, UNKNOWN, UNKNOWN, details};
}

static void take_block(struct timing_log *log, const struct log_entry *entry)
{
    struct timing *timing = log->timing;
    const rule_list *rules = log->request->rules;
    size_t rule = rules->count;
    for (uint32_t i = 0; i < names_count(&entry->names); i++) {
        size_t match = rules_match(rules, names_text(&entry->names, i));
        rule = MINIMUM(rule, match);
    }
    char number[32];
    snprintf(number, sizeof number, "block %" PRId64, ++log->blocks);
    uint32_t section = timing_section(timing, rule < rules->count ? rules->items[rule].label : number);
    while (log->section_times.count <= section)
        *ARRAY_PUSH(log->section_times) = 0;
    ARRAY_EACH (row, entry->rows) {
        uint32_t place = timing_operator(timing, section, adopt_name(timing, entry, row), true);
        struct operator_time *time = &timing->operators.items[place];
        time->count += row->count;
        time->self = time->total += row->total;
        log->section_times.items[section] += row->total;
        log->section_times.items[SECTION_ALL] += row->total;
    }
}

void timing_take_entry(void *log, struct log_entry *entry)
{
    if (entry->vulkan)
        take_block(log, entry);
    else
        take_record(log, entry);
}

void timing_end_log(struct timing_log *log, finding_list *notes)
{
    struct timing *timing = log->timing;
    for (uint32_t i = 0; i < log->section_times.count; i++)
        *ARRAY_PUSH(timing->totals) = (struct total_time){
            i, STATE_NONE, UNKNOWN, UNKNOWN, UNKNOWN, log->section_times.items[i], NAME_NONE};
    free(log->section_times.items);
    ARRAY_EACH (phase, timing->phases)
        if (phase->total < 0)
            findings_add_joined(notes, SEVERITY_WARNING,
                                "the phases of record %" PRId64
                                " add up to %s more than its total_s; they may overlap",
                                phase->record, units_time(-phase->total).text);
}
