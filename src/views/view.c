#include "views/view.h"

#include "base/units.h"
#include "base/unknown.h"

#include <inttypes.h>

enum { DEFAULT_TOP = 15 };

void view_add_run_row(struct table *table, const struct run_result *run, size_t complete_column)
{
    table_add_row(table);
    table_set_text(table, RUN_COLUMN_EXPERIMENT, run->experiment->name);
    table_set_text(table, RUN_COLUMN_RUN, run->label);
    table_set_flag(table, complete_column, run->complete);
}

size_t view_top(const struct view *view, size_t row_count)
{
    if (view->top == UNKNOWN && !view->for_scripts)
        return MINIMUM(row_count, DEFAULT_TOP);
    if (view->top == UNKNOWN || view->top == 0)
        return row_count;
    return MINIMUM(row_count, (size_t)view->top);
}

const char *view_incomplete_mark(bool complete)
{
    return complete ? "" : " (incomplete trace)";
}

static const char *title_of_job(const struct run_result *run)
{
    return run->experiment->of_files ? run->label : run->run->job;
}

char *view_title(const struct experiment_result *result)
{
    const struct experiment *experiment = result->experiment;
    if ((!experiment->of_files && !experiment->of_workers) || result->job_count < 2)
        return alloc_text(experiment->name);
    enum { MOST_NAMED = 6 };
    if (result->job_count > MOST_NAMED)
        return alloc_printf("%s to %s, %zu in all", title_of_job(result->shown.items[0]),
                            title_of_job(ARRAY_LAST(result->shown)), result->job_count);
    struct buffer title = {0};
    size_t named = 0;
    const struct run *previous = NULL;
    ARRAY_EACH (run, result->shown) {
        if (previous && previous->folder == (*run)->run->folder)
            continue;
        previous = (*run)->run;
        named++;
        if (named > 1)
            buffer_add(&title, named == result->job_count ? " and " : ", ");
        buffer_add(&title, title_of_job(*run));
    }
    return buffer_text(&title);
}

void view_write_window(struct buffer *out, const struct window_request *window)
{
    if (!window)
        return;
    if (window->step != UNKNOWN)
        buffer_printf(out, ", during step %" PRId64, window->step);
    if (window->within)
        buffer_printf(out, ", within the first %s", window->within);
    if (window->from != UNKNOWN)
        buffer_printf(out, ", from %s", units_time(window->from).text);
    if (window->to != UNKNOWN)
        buffer_printf(out, ", up to %s", units_time(window->to).text);
}

void view_run_heading(const struct view *view, const struct run_result *run, const char *device)
{
    const struct experiment *experiment = run->experiment;
    struct buffer text = {0};
    /* An experiment of files is only named after the first of them. */
    if (!experiment->of_files && strcmp(experiment->name, run->label) != 0)
        buffer_printf(&text, "%s: ", experiment->name);
    buffer_add(&text, run->label);
    if (device)
        buffer_printf(&text, ", %s", device);
    view_write_window(&text, view->window);
    document_heading(view->document, "%s%s", buffer_text(&text), view_incomplete_mark(run->complete));
    buffer_free(&text);
}

bool view_hides(const struct view *view, const struct experiment_result *result,
                const struct device_summary *device)
{
    return !view->for_scripts && experiment_result_is_minor(result, device);
}

void view_mention_minor_devices(const struct view *view, const struct experiment_result *result)
{
    document_break(view->document);
    if (result->minor_cpu)
        document_sentence(view->document, "cpu: never above %s; --device cpu shows it",
                          units_bytes(result->cpu_peak).text);
    if (result->minor_shared)
        document_sentence(view->document, "shared: never above %s; --device shared shows it",
                          units_bytes(result->shared_peak).text);
}

static void add_findings(struct document *document, enum severity severity, const char *lead)
{
    enum { MOST_LISTED = 20 };
    struct buffer text = {0};
    size_t count = 0;
    ARRAY_EACH (finding, document->findings) {
        if (finding->severity != severity)
            continue;
        count++;
        if (count > MOST_LISTED)
            continue;
        text.length = 0;
        finding_write(finding, &text);
        document_sentence(document, "%s: %s.", lead, buffer_text(&text));
    }
    if (count > MOST_LISTED)
        document_sentence(document, "%s: %zu more, which --format json lists.", lead, count - MOST_LISTED);
    buffer_free(&text);
}

void view_add_warnings(const struct view *view)
{
    struct document *document = view->document;
    if (document->parts.count == 0)
        document_heading(document, "Not passed");
    document_break(document);
    add_findings(document, SEVERITY_WARNING, "Warning");
    add_findings(document, SEVERITY_ERROR, "Not checked");
}

char *view_caveat(const struct experiment_result *result)
{
    struct buffer text = {0};
    ARRAY_EACH (run, result->shown) {
        if ((*run)->complete)
            continue;
        if (text.length == 0)
            buffer_add(&text, "Incomplete, so the true figures may be higher: ");
        else
            buffer_add(&text, ", ");
        buffer_add(&text, (*run)->label);
    }
    if (result->failed_count > 0) {
        if (text.length > 0)
            buffer_add(&text, ". ");
        buffer_printf(&text, "%s could not be read.",
                      units_amount((int64_t)result->failed_count, "run").text);
    }
    if (text.length == 0)
        return NULL;
    return buffer_text(&text);
}
