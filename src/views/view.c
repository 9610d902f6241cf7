#include "views/view.h"

#include "base/text_match.h"
#include "base/units.h"
#include "base/unknown.h"
#include "jobs/order.h"
#include "model/pytorch.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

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

#define WORD_ENDS "-_/ "

static bool has_long_labels(const struct experiment_result *result)
{
    enum { LONGEST_SHORT_LABEL = 18 };
    ARRAY_EACH (run, result->shown)
        if (strlen((*run)->label) > LONGEST_SHORT_LABEL)
            return result->shown.count > 1;
    return false;
}

/* How many bytes of whole words all labels start with. A number keeps the word before it. */
static size_t common_prefix(const struct experiment_result *result)
{
    const char *first = result->shown.items[0]->label;
    size_t common = strlen(first);
    ARRAY_EACH (run, result->shown) {
        const char *label = (*run)->label;
        size_t length = 0;
        while (length < common && label[length] == first[length])
            length++;
        /* No label may become empty. */
        common = label[length] == '\0' && length > 0 ? length - 1 : length;
    }
    for (; common > 0; common--)
        if (strchr(WORD_ENDS, first[common - 1]) && !isdigit((unsigned char)first[common]))
            break;
    return common;
}

/* How many bytes of whole words all labels end with, after the prefix and one byte more. */
static size_t common_suffix(const struct experiment_result *result, size_t prefix)
{
    const char *ending = result->shown.items[0]->label + prefix;
    ARRAY_EACH (run, result->shown) {
        const char *label = (*run)->label + prefix;
        while (*ending &&
               !(strchr(WORD_ENDS, *ending) && strlen(ending) < strlen(label) && text_ends(label, ending)))
            ending++;
    }
    return strlen(ending);
}

char *view_short_label(const struct experiment_result *result, const struct run_result *run)
{
    if (!has_long_labels(result))
        return alloc_text(run->label);
    size_t prefix = common_prefix(result);
    size_t length = strlen(run->label) - prefix - common_suffix(result, prefix);
    return alloc_printf("%.*s", (int)length, run->label + prefix);
}

const char *view_shortfall(const struct run_result *run, const struct device_summary *device)
{
    if (device->failures > 0)
        return "out of memory";
    return run->complete ? NULL : "incomplete";
}

bool view_is_brief(const struct view *view)
{
    return view->top == UNKNOWN && !view->for_scripts;
}

bool view_is_negligible(int64_t part, int64_t whole)
{
    enum { LEAST_PART = 2000 };
    return llabs(part) <= llabs(whole) / LEAST_PART;
}

char *view_title(const struct experiment_result *result)
{
    const struct experiment *experiment = result->experiment;
    if ((!experiment->of_files && !experiment->of_workers) || result->job_count < 2)
        return alloc_text(experiment->name);
    enum { MOST_NAMED = 6 };
    if (result->job_count > MOST_NAMED)
        return alloc_printf("%s and %zu others", title_of_job(result->shown.items[0]), result->job_count - 1);
    /* The first keeps the prefix. A worker's label goes on after its job's, and the prefix may reach that
     * far. */
    size_t prefix = has_long_labels(result) ? common_prefix(result) : 0;
    ARRAY_EACH (run, result->shown)
        if (strncmp(title_of_job(*run), (*run)->label, prefix + 1) != 0)
            prefix = 0;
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
        buffer_add(&title, title_of_job(*run) + (named > 1 ? prefix : 0));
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
    if (runs_own_name(experiment) && strcmp(experiment->name, run->label) != 0)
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

/* Returns NULL if the breaches have said all. */
static const char *conclude(const struct document *document, bool has_failed, bool is_incomplete)
{
    if (findings_have(&document->findings, SEVERITY_ERROR))
        return has_failed ? "Another limit could not be checked."
                          : "Not passed: a limit could not be checked.";
    if (has_failed)
        return NULL;
    return is_incomplete ? "Not passed: a trace is incomplete." : "Passed: no checked run exceeds a limit.";
}

void view_add_verdict(const struct view *view, bool is_incomplete)
{
    struct document *document = view->document;
    size_t first_part = document->parts.count;
    ARRAY_EACH (finding, document->findings)
        if (finding->severity == SEVERITY_EXCEEDED)
            document_sentence(document, "Failed: %s.", finding->cause);
    bool has_failed = document->parts.count > first_part;
    const char *rest = conclude(document, has_failed, is_incomplete);
    if (rest && document->leading_parts == 0)
        document_sentence(document, "%s", rest);
    document_lead_with(document, first_part);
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

void view_write_in_phase(struct buffer *out, const char *phase, bool has_activations)
{
    const char *own_name = strchr(phase, '#');
    if (strcmp(phase, PHASE_BACKWARD) == 0)
        buffer_add(out, "in the backward pass");
    else if (strcmp(phase, PHASE_FORWARD) == 0)
        buffer_add(out, has_activations ? "in the forward pass" : "in the forward pass or other code");
    else if (pytorch_is_optimizer_step(phase) && own_name)
        buffer_printf(out, "in %s", own_name + 1);
    else
        buffer_printf(out, "in the phase \"%s\"", phase);
}
