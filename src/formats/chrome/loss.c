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

static uint64_t count_occurrences(struct slice text, const char *wanted)
{
    const char *end = text.data + text.length;
    const char *at = text.data;
    uint64_t count = 0;
    for (;;) {
        const char *found = memmem(at, (size_t)(end - at), wanted, strlen(wanted));
        if (!found)
            return count;
        count++;
        at = found + 1;
    }
}

uint64_t loss_count_device_keys(struct slice text)
{
    return count_occurrences(text, "\"Device Type\"");
}

/* The damage may have hit any one name or key of an event, so the one that is left most often counts. Here
 * are two events, though only one name:
 *
 *     "name": "[mem####"Device Type": 1}}, {"name": "[memory]", "args": {"Device Type": 1
 */
uint64_t loss_count_memory_events(struct slice text)
{
    uint64_t by_name = count_occurrences(text, "\"[memory]\"") + count_occurrences(text, "\"[OutOfMemory]\"");
    uint64_t by_device = loss_count_device_keys(text);
    uint64_t by_total = count_occurrences(text, "\"Total Allocated\"");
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

static void add_site(struct loss_sites *losses, struct loss_site site)
{
    if (losses->sites.count == 0 || ARRAY_LAST(losses->sites).events_before != site.events_before) {
        *ARRAY_PUSH(losses->sites) = site;
        return;
    }
    if (site.was_skipped)
        ARRAY_LAST(losses->sites).was_skipped = true;
}

void loss_sites_add(struct loss_sites *losses, size_t events_before, enum damaged_text kind)
{
    struct loss_site site = {
        .events_before = events_before,
        .previous = UNKNOWN,
        .next = UNKNOWN,
        .was_skipped = kind == DAMAGED_TEXT_SKIPPED,
    };
    add_site(losses, site);
}

void loss_sites_finish(struct loss_sites *losses, const record_list *memory_events)
{
    losses->event_count = memory_events->count;
    if (memory_events->count == 0)
        return;
    losses->first_time = memory_events->items[0].time;
    losses->last_time = ARRAY_LAST(*memory_events).time;
    ARRAY_EACH (site, losses->sites) {
        if (site->events_before > 0)
            site->previous = memory_events->items[site->events_before - 1].time;
        if (site->events_before < memory_events->count)
            site->next = memory_events->items[site->events_before].time;
    }
}

void loss_sites_append(struct loss_sites *losses, const struct loss_sites *next)
{
    bool ends_in_damage =
        losses->sites.count > 0 && ARRAY_LAST(losses->sites).events_before == losses->event_count;
    if (ends_in_damage && next->event_count > 0)
        ARRAY_LAST(losses->sites).next = next->first_time;

    ARRAY_EACH (later, next->sites) {
        struct loss_site site = *later;
        if (site.events_before == 0 && losses->event_count > 0)
            site.previous = losses->last_time;
        site.events_before += losses->event_count;
        add_site(losses, site);
    }
    if (next->event_count == 0)
        return;
    if (losses->event_count == 0)
        losses->first_time = next->first_time;
    losses->last_time = next->last_time;
    losses->event_count += next->event_count;
}

void loss_sites_append_skipped(struct loss_sites *losses)
{
    struct loss_site site = {
        .events_before = losses->event_count,
        .previous = losses->event_count > 0 ? losses->last_time : UNKNOWN,
        .next = UNKNOWN,
        .was_skipped = true,
    };
    add_site(losses, site);
}

void loss_sites_report(const struct loss_sites *losses, struct builder *builder)
{
    ARRAY_EACH (site, losses->sites) {
        if (site->previous != UNKNOWN && site->next != UNKNOWN && site->previous <= site->next) {
            builder_add_doubt(builder, site->previous, site->next);
            continue;
        }
        /* The site lies between two threads' events, or outside all. That is where the operators and Python
         * frames are, whose names often need repair, and it says nothing against the memory events. */
        if (!site->was_skipped)
            continue;
        if (site->previous != UNKNOWN)
            builder_add_doubt(builder, site->previous, LATEST_TIME);
        if (site->next != UNKNOWN)
            builder_add_doubt(builder, -LATEST_TIME, site->next);
    }
}

void loss_sites_clear(struct loss_sites *losses)
{
    losses->sites.count = 0;
    losses->event_count = 0;
}

void loss_sites_free(struct loss_sites *losses)
{
    free(losses->sites.items);
    *losses = (struct loss_sites){0};
}
