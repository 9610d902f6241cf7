#include "formats/chrome/warnings.h"

#include "base/alloc.h"
#include "base/units.h"
#include "formats/chrome/counts.h"
#include "model/trace.h"

#include <inttypes.h>
#include <stdlib.h>

/* "3 NOUNs PREDICATE (the first at byte 120); CONSEQUENCE" */
struct wording {
    const char *noun;
    const char *predicate;
    const char *consequence;
    enum damage_cost cost;
};

static void warn_of_incidents(struct builder *builder, struct incidents incidents, struct wording wording)
{
    if (incidents.count == 0)
        return;
    const char *place = incidents.count == 1 ? "at byte" : "the first at byte";
    char *cause =
        alloc_printf("%s %s (%s %" PRIu64 ")", units_amount((int64_t)incidents.count, wording.noun).text,
                     wording.predicate, place, incidents.first_offset);
    builder_add_damage(builder, wording.cost, cause, wording.consequence);
    free(cause);
}

static void warn_of_cut(struct builder *builder, const struct chrome_document *document)
{
    char *cause = alloc_printf("cut short at byte %" PRIu64 ", after %s", document->size,
                               units_amount((int64_t)document->counts.events, "whole event").text);
    builder_add_damage(builder, DAMAGE_LOSES_MEMORY, cause,
                       "the figures leave out whatever followed, so copy or record the trace again");
    free(cause);
}

static void warn_of_reopening(struct builder *builder, struct incidents reopened)
{
    char *cause = alloc_printf("events follow the end of the trace (from byte %" PRIu64
                               "), as when one file is written over another",
                               reopened.first_offset);
    builder_add_damage(
        builder, DAMAGE_LOSES_MEMORY, cause,
        "the figures may mix two recordings, so record it again, with a file for each process");
    free(cause);
}

/* No later sample shows what an earlier one was, so any damage that may have hit one counts. */
static void warn_of_lost_samples(struct builder *builder, const struct event_counts *counts)
{
    struct incidents lost = counts->lost_samples;
    if (counts_zero_is_unknown(counts))
        incidents_merge(&lost, counts->untimed_samples);
    warn_of_incidents(builder, lost,
                      (struct wording){
                          .noun = "place",
                          .predicate = "where a counter's value or time cannot be read",
                          .consequence = "the figures are those of the rest",
                          .cost = DAMAGE_LOSES_MEMORY,
                      });
}

static void warn_of_losses(struct builder *builder, const struct chrome_document *document)
{
    const struct event_counts *counts = &document->counts;
    if (document->cut)
        warn_of_cut(builder, document);
    if (document->header.mark.is_incomplete)
        builder_add_damage(builder, DAMAGE_LOSES_MEMORY, "it was exported from an incomplete trace",
                           "the true peak may be higher");

    if (document->reopened.count > 0)
        warn_of_reopening(builder, document->reopened);

    struct incidents lost = counts->lost_memory;
    if (counts_zero_is_unknown(counts))
        incidents_merge(&lost, counts->untimed_memory);
    warn_of_incidents(builder, lost,
                      (struct wording){
                          .noun = "memory event",
                          .predicate = "lost to an unreadable time, device, size or total",
                          .consequence = "the figures are those of the rest",
                          .cost = DAMAGE_LOSES_MEMORY,
                      });
    if (builder_peek(builder)->has.counters)
        warn_of_lost_samples(builder, counts);
    warn_of_incidents(builder, counts->holes,
                      (struct wording){
                          .noun = "place",
                          .predicate = "overwritten with binary data",
                          .consequence = "any number of events may be missing, so copy the trace again",
                          .cost = DAMAGE_LOSES_MEMORY,
                      });
}

static void warn_of_other_faults(struct builder *builder, const struct event_counts *counts)
{
    warn_of_incidents(builder, counts->invalid_json,
                      (struct wording){
                          .noun = "place",
                          .predicate = "with invalid JSON",
                          .consequence = DAMAGE_REST_WAS_READ,
                          .cost = DAMAGE_SPARES_MEMORY,
                      });
    warn_of_incidents(builder, counts->bad_spans,
                      (struct wording){
                          .noun = "span",
                          .predicate = "without a readable ts or dur",
                          .consequence = "such spans are left out",
                          .cost = DAMAGE_SPARES_MEMORY,
                      });
}

void warnings_add(struct builder *builder, const struct chrome_document *document)
{
    warn_of_losses(builder, document);
    warn_of_other_faults(builder, &document->counts);
    doubts_report(&document->doubts, builder);
    if (document->unclosed && !document->cut)
        builder_add_lacks(builder, LACK_END);
}
