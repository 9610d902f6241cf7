#include "formats/chrome/loss.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/unknown.h"

#include <string.h>

/* What damaged text held */

enum {
    LONGEST_HARMLESS_ZEROS = 64, /* in a row; a memory event is longer */
    MOST_HARMLESS_CONTROLS = 12, /* in all; a hundred random bytes hold about as many */
};

static uint64_t count_marks(struct slice text, const char *mark)
{
    const char *end = text.data + text.length;
    const char *at = text.data;
    uint64_t count = 0;
    for (;;) {
        const char *found = memmem(at, (size_t)(end - at), mark, strlen(mark));
        if (!found)
            return count;
        count++;
        at = found + 1;
    }
}

uint64_t loss_count_device_keys(struct slice text)
{
    return count_marks(text, "\"Device Type\"");
}

/* The damage may have hit any one mark of an event, so the mark that is left most often counts. Here are two
 * events, though only one name:
 *
 *     "name": "[mem####"Device Type": 1}}, {"name": "[memory]", "args": {"Device Type": 1
 */
uint64_t loss_count_memory_events(struct slice text)
{
    uint64_t by_name = count_marks(text, "\"[memory]\"") + count_marks(text, "\"[OutOfMemory]\"");
    uint64_t by_device = loss_count_device_keys(text);
    uint64_t by_total = count_marks(text, "\"Total Allocated\"");
    uint64_t by_args = MAXIMUM(by_device, by_total);
    return MAXIMUM(by_name, by_args);
}

/* After a crash, a file system may give NULs for the blocks that were never written. If they start in one
 * name and end in another, the two events read as one. A name can hold a few NULs, but not so many:
 *
 *     {"ph": "X", "name": "aten::<4,096 NULs>::add", "ts": 9}
 */
bool loss_is_zero_filled(struct slice text)
{
    size_t run = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\0')
            run++;
        else
            run = 0;
        if (run > LONGEST_HARMLESS_ZEROS)
            return true;
    }
    return false;
}

/* Text that is merely mangled has few control bytes, such as those of a terminal's colours. Another file's
 * data has many, and NULs are among them:
 *
 *     {"ph": "X", "na<1f 8b 08 00 02 03 ed 1d 07 10 04 9a 16 01 0e 05 ...>
 */
bool loss_is_overwritten(struct slice text)
{
    size_t controls = 0;
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] < ' ' && !text_is_space(text.data[i]))
            controls++;
        if (controls > MOST_HARMLESS_CONTROLS)
            return true;
    }
    return false;
}

/* Where the damage lay among the memory events */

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
