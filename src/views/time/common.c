#include "views/time/common.h"

#include "base/text.h"
#include "base/units.h"
#include "base/unknown.h"

enum { BIGGEST_ROWS = 3, WIDEST_NAME = 48, BRIEF_ROWS = 8 };

bool time_view_is_brief(const struct view *view, const struct time_view_options *options)
{
    return !view->for_scripts && !options->table && view->top == UNKNOWN;
}

size_t time_view_top(const struct view *view, const struct time_view_options *options, size_t row_count)
{
    /* One more row takes no more room than the row of the rest. */
    if (time_view_is_brief(view, options) && row_count > BRIEF_ROWS + 1)
        return BRIEF_ROWS;
    return view_top(view, row_count);
}

bool time_view_shows(const struct time_view_options *options, const char *table)
{
    return !options->table || strcmp(options->table, table) == 0;
}

bool timed_run_displays(const struct timed_run *timed, const struct table *table)
{
    return timed->displayed && time_view_shows(timed->options, table->name);
}

uint32_t timed_run_reference_name(const struct timed_run *timed, uint32_t name)
{
    return names_find(&timed->reference->names, names_slice(&timed->timing->names, name));
}

uint32_t timed_run_reference_section(const struct timed_run *timed, uint32_t section)
{
    return names_find(&timed->reference->sections, names_slice(&timed->timing->sections, section));
}

const char *time_view_state_name(enum timing_state state)
{
    static const char *const names[] = {[STATE_COLD] = "cold", [STATE_WARM] = "warm", [STATE_NONE] = NULL};
    return names[state];
}

int64_t time_view_mean(int64_t total, int64_t count)
{
    if (total == UNKNOWN || count <= 0)
        return UNKNOWN;
    return total / count;
}

void biggest_add(struct biggest *biggest, const char *name, int64_t time, double share)
{
    biggest->count++;
    if (biggest->count > BIGGEST_ROWS)
        return;
    if (biggest->count > 1)
        buffer_add(&biggest->text, ", ");
    text_shorten(&biggest->text, name, WIDEST_NAME);
    buffer_printf(&biggest->text, " (%s, %s)", units_time(time).text, units_percent(share).text);
}

void biggest_write(struct biggest *biggest, struct document *document)
{
    if (biggest->count > BIGGEST_ROWS)
        document_sentence(document, "Biggest: %s.", buffer_text(&biggest->text));
}

void biggest_free(struct biggest *biggest)
{
    buffer_free(&biggest->text);
}
