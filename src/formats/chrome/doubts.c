#include "formats/chrome/doubts.h"

#include "base/unknown.h"

static void add_site(struct doubts *doubts, struct doubt_site site)
{
    if (doubts->sites.count == 0 || ARRAY_LAST(doubts->sites).events_before != site.events_before) {
        *ARRAY_PUSH(doubts->sites) = site;
        return;
    }
    if (site.passed_over)
        ARRAY_LAST(doubts->sites).passed_over = true;
}

void doubts_add(struct doubts *doubts, size_t events_before, enum doubt_kind kind)
{
    struct doubt_site site = {
        .events_before = events_before,
        .previous = UNKNOWN,
        .next = UNKNOWN,
        .passed_over = kind == DOUBT_PASSED_OVER,
    };
    add_site(doubts, site);
}

void doubts_settle(struct doubts *doubts, const record_list *memory_events)
{
    doubts->event_count = memory_events->count;
    if (memory_events->count == 0)
        return;
    doubts->first_time = memory_events->items[0].time;
    doubts->last_time = ARRAY_LAST(*memory_events).time;
    ARRAY_EACH (site, doubts->sites) {
        if (site->events_before > 0)
            site->previous = memory_events->items[site->events_before - 1].time;
        if (site->events_before < memory_events->count)
            site->next = memory_events->items[site->events_before].time;
    }
}

void doubts_append(struct doubts *doubts, const struct doubts *next)
{
    bool ends_in_damage =
        doubts->sites.count > 0 && ARRAY_LAST(doubts->sites).events_before == doubts->event_count;
    if (ends_in_damage && next->event_count > 0)
        ARRAY_LAST(doubts->sites).next = next->first_time;

    ARRAY_EACH (later, next->sites) {
        struct doubt_site site = *later;
        if (site.events_before == 0 && doubts->event_count > 0)
            site.previous = doubts->last_time;
        site.events_before += doubts->event_count;
        add_site(doubts, site);
    }
    if (next->event_count == 0)
        return;
    if (doubts->event_count == 0)
        doubts->first_time = next->first_time;
    doubts->last_time = next->last_time;
    doubts->event_count += next->event_count;
}

void doubts_append_damage(struct doubts *doubts)
{
    struct doubt_site site = {
        .events_before = doubts->event_count,
        .previous = doubts->event_count > 0 ? doubts->last_time : UNKNOWN,
        .next = UNKNOWN,
        .passed_over = true,
    };
    add_site(doubts, site);
}

void doubts_report(const struct doubts *doubts, struct builder *builder)
{
    ARRAY_EACH (site, doubts->sites) {
        if (site->previous != UNKNOWN && site->next != UNKNOWN && site->previous <= site->next) {
            builder_add_doubt(builder, site->previous, site->next);
            continue;
        }
        /* The site lies between two threads' events, or outside all. That is where the operators and Python
         * frames are, whose names often need repair, and it says nothing against the memory events. */
        if (!site->passed_over)
            continue;
        if (site->previous != UNKNOWN)
            builder_add_doubt(builder, site->previous, LATEST_TIME);
        if (site->next != UNKNOWN)
            builder_add_doubt(builder, -LATEST_TIME, site->next);
    }
}

void doubts_clear(struct doubts *doubts)
{
    doubts->sites.count = 0;
    doubts->event_count = 0;
}

void doubts_free(struct doubts *doubts)
{
    free(doubts->sites.items);
    *doubts = (struct doubts){0};
}
