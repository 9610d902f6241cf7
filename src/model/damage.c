/* Puts the damage that a trace had into words. */
#include "model/trace.h"

#include "base/units.h"

#include <inttypes.h>

static struct incidents lost_events(const struct trace *trace)
{
    struct tally tally = trace->document.tally;
    const struct incidents *untimed = &tally.incidents[INCIDENT_UNTIMED];
    if (trace->zero_is_unknown)
        tally_note(&tally, INCIDENT_LOST, untimed->count, untimed->first_offset);
    return tally.incidents[INCIDENT_LOST];
}

bool trace_is_complete(const struct trace *trace)
{
    const struct document *document = &trace->document;
    return !document->cut && !lost_events(trace).count && !document->tally.incidents[INCIDENT_HOLE].count &&
           !document->header.from_incomplete;
}

static void describe(finding_list *notes, struct incidents incidents, const char *noun, const char *what,
                     const char *consequence)
{
    if (incidents.count)
        findings_add_joined(notes, SEVERITY_WARNING, "%s %s (%sat byte %" PRIu64 "); %s",
                            units_amount((int64_t)incidents.count, noun).text, what,
                            incidents.count > 1 ? "the first " : "", incidents.first_offset, consequence);
}

bool trace_describe_damage(const struct trace *trace, finding_list *notes)
{
    const struct document *document = &trace->document;
    const struct incidents *incidents = document->tally.incidents;
    size_t before = notes->count;
    if (document->cut)
        findings_add_joined(
            notes, SEVERITY_WARNING,
            "cut short at byte %" PRIu64
            ", after %s; the figures leave out whatever followed, so copy or record the trace again",
            document->size, units_amount((int64_t)document->tally.events, "whole event").text);
    if (document->header.from_incomplete)
        findings_add_joined(notes, SEVERITY_WARNING,
                            "it was exported from an incomplete trace; the true peak may be higher");
    describe(notes, lost_events(trace), "memory event", "lost to an unreadable time, device, size or total",
             "the figures are those of the rest");
    describe(notes, incidents[INCIDENT_HOLE], "place", "overwritten with binary data",
             "any number of events may be missing, so copy the trace again");
    describe(notes, incidents[INCIDENT_DAMAGE], "place", "with invalid JSON",
             trace_is_complete(trace) ? "no memory event was lost" : "the rest was read");
    describe(notes, incidents[INCIDENT_BAD_SPAN], "span", "without a readable ts or dur",
             "such spans are left out");
    bool damaged = notes->count > before;
    if (document->unclosed && !document->cut)
        findings_add_joined(
            notes, SEVERITY_WARNING,
            "the array of events is not closed; the format allows that, but a killed job leaves the "
            "same, so check that the run is all there");
    return damaged;
}
