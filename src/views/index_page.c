#include "views/index_page.h"

#include "base/privacy.h"
#include "base/text.h"
#include "base/units.h"
#include "chart/palette.h"
#include "gate/gate.h"
#include "page/frame.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PICTURE_WIDTH = 200, PICTURE_HEIGHT = 48, MOST_LISTED_JOBS = 8 };

/* A job's highest peak, over all of its workers and devices. */
struct job_peak {
    const struct run_result *run;
    const struct device_summary *device;
};

typedef ARRAY(struct job_peak) job_peak_list;

/* The caller frees the items. */
static job_peak_list find_job_peaks(const struct experiment_result *result)
{
    job_peak_list jobs = {0};
    ARRAY_EACH (run, result->shown) {
        struct job_peak peak = {.run = *run, .device = summary_leader(&(*run)->summary)};
        if (!peak.device)
            continue;
        if (jobs.count == 0 || ARRAY_LAST(jobs).run->run->folder != (*run)->run->folder)
            *ARRAY_PUSH(jobs) = peak;
        else if (peak.device->peak > ARRAY_LAST(jobs).device->peak)
            ARRAY_LAST(jobs) = peak;
    }
    return jobs;
}

/* The small picture */

static void write_path(const struct job_peak *job, size_t number, double from, double to, int64_t highest,
                       struct buffer *out)
{
    const struct curve *curve =
        &job->run->curves.devices.items[job->device - job->run->summary.devices.items];
    series points = {0};
    ARRAY_EACH (point, curve->allocated)
        *ARRAY_PUSH(points) =
            (struct point){.x = round((point->x - from) / (to - from) * PICTURE_WIDTH), .y = point->y};
    series_thin(&points, 0, 1);

    buffer_printf(out, "<path stroke=\"#%06x\" d=\"", palette_colour(number));
    ARRAY_EACH (point, points) {
        double y = 1 + (PICTURE_HEIGHT - 2) * (1 - (double)MAXIMUM(point->y, 0) / (double)highest);
        buffer_printf(out, point == points.items ? "M%.0f %.0f" : "H%.0fV%.0f", point->x, y);
    }
    buffer_add(out, "\"/>");
    free(points.items);
}

static void write_picture(const job_peak_list *jobs, struct buffer *out)
{
    double from = INFINITY;
    double to = -INFINITY;
    int64_t highest = 1;
    size_t count = MINIMUM(jobs->count, MOST_LISTED_JOBS);
    for (size_t i = 0; i < count; i++) {
        from = MINIMUM(from, jobs->items[i].run->curves.from);
        to = MAXIMUM(to, jobs->items[i].run->curves.to);
        highest = MAXIMUM(highest, jobs->items[i].device->peak);
    }
    buffer_printf(out, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" aria-hidden=\"true\">",
                  PICTURE_WIDTH, PICTURE_HEIGHT);
    for (size_t i = 0; i < count; i++)
        write_path(&jobs->items[i], i, from, MAXIMUM(to, from + 1), highest, out);
    buffer_add(out, "</svg>");
}

/* A row */

static void write_peaks(const job_peak_list *jobs, struct buffer *out)
{
    for (size_t i = 0; i < MINIMUM(jobs->count, MOST_LISTED_JOBS); i++) {
        const struct job_peak *job = &jobs->items[i];
        buffer_printf(out,
                      "<div class=\"peak\"><span class=\"swatch\" style=\"background:#%06x\"></span><span "
                      "class=\"run\">",
                      palette_colour(i));
        text_markup(out, job->run->run->job);
        buffer_add(out, " <span class=\"muted\">");
        text_markup(out, job->device->name);
        buffer_printf(out, "</span></span><span class=\"figure\">%s</span></div>",
                      units_bytes(job->device->peak).text);
    }
    if (jobs->count > MOST_LISTED_JOBS)
        buffer_printf(out, "<div class=\"muted\">and %zu more</div>", jobs->count - MOST_LISTED_JOBS);
}

/* Finds the device that fared worst in any run. The caller frees the overview, which has that as its one row,
 * and the findings. */
static void judge(const struct experiment_result *result, const struct window_request *window,
                  struct overview *overview, bool *has_saving, finding_list *findings)
{
    struct gate gate = {.limits = *overview->limits, .window = window};
    struct comparison comparison = {0};
    if (gate_judge(&gate, result, &comparison, findings))
        overview_add(overview, result, &comparison);
    else
        overview_add_unchecked(overview, result->experiment->name);

    struct overview_row *worst = &overview->rows.items[0];
    if (worst->outcome == OUTCOME_PASSED && result->failed_count > 0)
        worst->outcome = OUTCOME_INCOMPLETE;
    ARRAY_EACH (row, comparison.devices)
        if (row->reference_device && row->slot->highest.device->peak < row->reference_device->peak)
            *has_saving = true;
    comparison_free(&comparison);
}

/* Returns whether the row can have a change, and otherwise writes why not. A run that was cut or ran out of
 * memory has too low a peak, so a change from it or to it would mislead. */
static bool check_change(const struct experiment_result *result, const struct overview_row *worst,
                         struct buffer *out)
{
    bool has_first_failed = false;
    bool has_other_failed = false;
    ARRAY_EACH (run, result->shown) {
        if (summary_count_failures(&(*run)->summary) == 0)
            continue;
        if (result->job_count > 1 && (*run)->run->folder == result->all.items[0].run->folder)
            has_first_failed = true;
        else
            has_other_failed = true;
    }
    if (has_other_failed)
        buffer_add(out, "<strong class=\"up\">out of memory</strong>");
    else if (worst->outcome == OUTCOME_INCOMPLETE)
        buffer_add(out, "<strong class=\"up\">incomplete</strong>");
    else if (worst->outcome == OUTCOME_UNCHECKED)
        buffer_add(out, "<strong class=\"up\">not compared</strong>");
    else if (has_first_failed)
        buffer_add(out, "<span class=\"muted\">no longer out of memory</span>");
    else
        return true;
    return false;
}

static void write_change(const struct experiment_result *result, const struct overview_row *worst,
                         bool has_saving, struct buffer *out)
{
    if (!check_change(result, worst, out))
        return;
    if (worst->before == UNKNOWN) {
        buffer_add(out, "<span class=\"muted\">nothing to compare</span>");
        return;
    }
    int64_t bytes = worst->size - worst->before;
    if (bytes == 0) {
        buffer_printf(out, "<span class=\"muted\">%s</span>", has_saving ? "no increase" : "same");
        return;
    }
    buffer_printf(out, "<strong class=\"%s\">", bytes > 0 ? "up" : "down");
    if (worst->before > 0)
        buffer_printf(out, "%+.1f%%", 100 * (double)bytes / (double)worst->before);
    else
        buffer_add(out, "from nothing");
    buffer_printf(out, "</strong><div class=\"muted\"><span class=\"figure\">%s</span> on ",
                  units_change(bytes).text);
    text_markup(out, worst->device);
    if (result->job_count > 2) {
        buffer_add(out, " in ");
        text_markup(out, worst->run);
    }
    buffer_add(out, "</div>");
}

static void write_warning(const char *job, const char *predicate, struct buffer *out)
{
    buffer_add(out, "<div class=\"up\">");
    text_markup(out, job);
    buffer_printf(out, " %s</div>", predicate);
}

static bool shows_job(const struct experiment_result *result, size_t folder)
{
    ARRAY_EACH (run, result->shown)
        if ((*run)->run->folder == folder)
            return true;
    return false;
}

/* The index is passed on, so its messages must not name a machine. */
static void write_message(const struct experiment_result *result, const char *message, struct buffer *out)
{
    struct buffer text = {0};
    struct names hosts = {0};
    text_markup(&text, message);
    experiment_result_list_hosts(result, &hosts);
    privacy_hide_workers(&text, &hosts);
    buffer_add_slice(out, buffer_slice(&text));
    names_free(&hosts);
    buffer_free(&text);
}

/* Says what the row's change leaves out. The findings are those of the comparison, such as a rank or a device
 * that only one side has. */
static void write_warnings(const struct experiment_result *result, const finding_list *findings,
                           struct buffer *out)
{
    const struct run *named = NULL;
    ARRAY_EACH (run, result->shown) {
        if (summary_count_failures(&(*run)->summary) == 0 || (named && named->folder == (*run)->run->folder))
            continue;
        named = (*run)->run;
        write_warning(named->job, "ran out of memory", out);
    }
    ARRAY_EACH (run, result->all) {
        bool is_first_of_job = run == result->all.items || run[-1].run->folder != run->run->folder;
        if (is_first_of_job && !shows_job(result, run->run->folder))
            write_warning(run->run->job, "is missing", out);
    }

    /* A finding may open with the experiment's name, which the row has already. */
    char *subject = alloc_printf("%s: ", result->experiment->name);
    ARRAY_EACH (finding, *findings) {
        if (finding->severity != SEVERITY_WARNING)
            continue;
        const char *cause = finding->cause;
        if (slice_starts(slice_of(cause), subject))
            cause += strlen(subject);
        buffer_add(out, "<div class=\"up\">");
        write_message(result, cause, out);
        buffer_add(out, "</div>");
    }
    free(subject);
}

/* The caller frees the result. */
static char *address_of(const char *file)
{
    struct buffer address = {0};
    text_link_address(&address, file);
    return buffer_text(&address);
}

static struct index_row *find_row(const struct page_index *index, const char *address)
{
    ARRAY_EACH (row, index->rows)
        if (strcmp(row->worst.experiment, address) == 0)
            return row;
    return NULL;
}

bool index_lists(const struct page_index *index, const char *file)
{
    char *address = address_of(file);
    bool is_listed = find_row(index, address) != NULL;
    free(address);
    return is_listed;
}

/* The index then owns the cells' text. */
static void set_row(struct page_index *index, const char *file, struct overview_row worst,
                    struct buffer *cells)
{
    worst.experiment = address_of(file);
    worst.run = NULL;
    worst.device = NULL;
    struct index_row *row = find_row(index, worst.experiment);
    if (row) {
        free(row->worst.experiment);
        free(row->cells);
    } else {
        row = ARRAY_PUSH(index->rows);
    }
    *row = (struct index_row){.worst = worst, .cells = buffer_text(cells)};
}

void index_set(struct page_index *index, const struct experiment_result *result,
               const struct window_request *window, const char *file)
{
    struct limits limits = limits_none();
    struct overview overview = {.limits = &limits};
    bool has_saving = false;
    finding_list findings = {0};
    judge(result, window, &overview, &has_saving, &findings);
    job_peak_list jobs = find_job_peaks(result);
    char *address = address_of(file);

    struct buffer row = {0};
    buffer_printf(&row, "<th scope=\"row\"><a href=\"%s\">", address);
    text_markup(&row, result->experiment->name);
    buffer_add(&row, "</a>");
    write_warnings(result, &findings, &row);
    buffer_add(&row, "</th><td class=\"change\">");
    write_change(result, &overview.rows.items[0], has_saving, &row);
    buffer_add(&row, "</td><td class=\"peaks\">");
    write_peaks(&jobs, &row);
    buffer_printf(&row, "</td><td class=\"picture\"><a href=\"%s\" tabindex=\"-1\" aria-hidden=\"true\">",
                  address);
    write_picture(&jobs, &row);
    buffer_add(&row, "</a></td>");
    set_row(index, file, overview.rows.items[0], &row);
    free(address);
    free(jobs.items);
    findings_free(&findings);
    overview_free(&overview);
}

void index_set_failed(struct page_index *index, const struct experiment_result *result, const char *file)
{
    struct buffer row = {0};
    buffer_add(&row, "<th scope=\"row\">");
    text_markup(&row, result->experiment->name);
    buffer_add(&row, "</th><td class=\"up failed\" colspan=\"3\">It has no page");
    ARRAY_EACH (run, result->all) {
        if (!run->failure)
            continue;
        buffer_add(&row, ": ");
        write_message(result, run_result_source(run), &row);
        buffer_add(&row, ": ");
        write_message(result, run->failure->cause, &row);
        break;
    }
    buffer_add(&row, ".</td>");
    set_row(index, file, (struct overview_row){.outcome = OUTCOME_FAILED, .size = UNKNOWN, .before = UNKNOWN},
            &row);
}

/* The whole */

/* A row is ROW_START, its page's address, ROW_FIGURES, four numbers, ROW_CELLS, its cells and ROW_END. Users'
 * texts are escaped, so they hold none of these. */
#define ROW_START "<tr data-page=\""
#define ROW_FIGURES "\" data-worst=\""
#define ROW_CELLS "\">"
#define ROW_END "</tr>\n"

/* Returns where the row ends, or NULL if the text does not start with one. */
static const char *read_row(struct page_index *index, const char *text)
{
    if (strncmp(text, ROW_START, strlen(ROW_START)) != 0)
        return NULL;
    const char *address = text + strlen(ROW_START);
    const char *figures = strstr(address, ROW_FIGURES);
    if (!figures)
        return NULL;
    char *rest;
    int64_t outcome = strtoll(figures + strlen(ROW_FIGURES), &rest, 10);
    struct index_row row = {0};
    row.worst.failures = strtoll(rest, &rest, 10);
    row.worst.size = strtoll(rest, &rest, 10);
    row.worst.before = strtoll(rest, &rest, 10);
    const char *end = strstr(rest, ROW_END);
    if (!end || strncmp(rest, ROW_CELLS, strlen(ROW_CELLS)) != 0 || outcome < 0 || outcome >= OUTCOME_COUNT)
        return NULL;
    const char *cells = rest + strlen(ROW_CELLS);
    row.worst.outcome = (enum outcome)outcome;
    row.worst.experiment = alloc_printf("%.*s", (int)(figures - address), address);
    row.cells = alloc_printf("%.*s", (int)(end - cells), cells);
    *ARRAY_PUSH(index->rows) = row;
    return end + strlen(ROW_END);
}

#define CLOSING "</tbody>\n</table>\n</main>\n"

void index_read(struct page_index *index, const char *text)
{
    const char *rest = strstr(text, ROW_START);
    if (!rest)
        return;
    index->opening = alloc_printf("%.*s", (int)(rest - text), text);
    while (rest && strncmp(rest, CLOSING, strlen(CLOSING)) != 0)
        rest = read_row(index, rest);
    if (rest)
        index->closing = alloc_text(rest);
    else
        index_free(index);
}

static int compare_rows(const void *a, const void *b)
{
    const struct index_row *first = a;
    const struct index_row *second = b;
    return overview_compare_rows(&first->worst, &second->worst);
}

void index_write(struct page_index *index, const char *title, struct buffer *out)
{
    if (index->opening) {
        buffer_add(out, index->opening);
    } else {
        frame_open(out, title,
                   "Each row has the worst change in peak from the first run. The worst row is first.");
        buffer_add(
            out,
            "<main>\n<table class=\"index\">\n<thead><tr><th>experiment</th><th class=\"change\">change</th>"
            "<th>peaks</th><th>timeline</th></tr></thead>\n<tbody>\n");
    }
    ARRAY_SORT(index->rows, compare_rows);
    ARRAY_EACH (row, index->rows) {
        const struct overview_row *worst = &row->worst;
        buffer_printf(
            out, ROW_START "%s" ROW_FIGURES "%d %" PRId64 " %" PRId64 " %" PRId64 ROW_CELLS "%s" ROW_END,
            worst->experiment, (int)worst->outcome, worst->failures, worst->size, worst->before, row->cells);
    }
    if (index->closing) {
        buffer_add(out, index->closing);
    } else {
        buffer_add(out, CLOSING);
        frame_close(out);
    }
}

void index_free(struct page_index *index)
{
    ARRAY_EACH (row, index->rows) {
        free(row->worst.experiment);
        free(row->cells);
    }
    free(index->rows.items);
    free(index->opening);
    free(index->closing);
    *index = (struct page_index){0};
}
