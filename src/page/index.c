#include "page/index.h"

#include "base/order.h"
#include "base/text.h"
#include "base/units.h"
#include "chart/palette.h"
#include "page/frame.h"

#include <math.h>
#include <stdlib.h>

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

/* A GPU's peak is no measure for a CPU's, nor one counter's for another's. */
static bool can_compare(const struct job_peak *job, const struct job_peak *reference)
{
    if (job == reference)
        return false;
    if (device_is_counter(job->device->key) || device_is_counter(reference->device->key))
        return strcmp(job->device->name, reference->device->name) == 0;
    return device_is_accelerator(job->device->key) == device_is_accelerator(reference->device->key);
}

static double change_of(const struct job_peak *job, const struct job_peak *reference)
{
    return (double)(job->device->peak - reference->device->peak) /
           (double)MAXIMUM(reference->device->peak, 1);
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
                      "<div class=\"peak\"><span class=\"swatch\" style=\"background:#%06x\"></span><span>",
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

/* Writes the largest change from the first job. Returns its size as a fraction, or -1 if there is nothing
 * to compare. */
static double write_change(const job_peak_list *jobs, struct buffer *out)
{
    const struct job_peak *reference = jobs->items;
    const struct job_peak *largest = NULL;
    ARRAY_EACH (job, *jobs) {
        if (!can_compare(job, reference))
            continue;
        if (!largest || fabs(change_of(job, reference)) > fabs(change_of(largest, reference)))
            largest = job;
    }
    if (!largest) {
        buffer_add(out, "<span class=\"muted\">nothing to compare</span>");
        return -1;
    }
    int64_t bytes = largest->device->peak - reference->device->peak;
    if (bytes == 0) {
        buffer_add(out, "<span class=\"muted\">same</span>");
        return 0;
    }
    double change = change_of(largest, reference);
    buffer_printf(out, "<strong class=\"%s\">%+.1f%%</strong><div class=\"muted\">%s",
                  bytes > 0 ? "up" : "down", 100 * change, units_change(bytes).text);
    if (jobs->count > 2) {
        buffer_add(out, " in ");
        text_markup(out, largest->run->run->job);
    }
    buffer_add(out, "</div>");
    return fabs(change);
}

static void write_warning(const char *job, const char *predicate, struct buffer *out)
{
    buffer_add(out, "<div class=\"up\">");
    text_markup(out, job);
    buffer_printf(out, " %s</div>", predicate);
}

/* A run that died early has a low peak, which must not read as good news. */
static void write_warnings(const struct experiment_result *result, const job_peak_list *jobs,
                           struct buffer *out)
{
    const struct run *named = NULL;
    ARRAY_EACH (run, result->shown) {
        if (summary_count_failures(&(*run)->summary) == 0 || (named && named->folder == (*run)->run->folder))
            continue;
        named = (*run)->run;
        write_warning(named->job, "ran out of memory", out);
    }
    const struct run *first = result->all.items[0].run;
    if (jobs->count > 0 && jobs->items[0].run->run->folder != first->folder)
        write_warning(jobs->items[0].run->run->job, "stands in for the first run, which is missing", out);
    if (!experiment_result_is_complete(result) || result->failed_count > 0)
        buffer_add(out, "<div class=\"up\">incomplete</div>");
}

static void add_row(struct page_index *index, struct buffer *markup, double change)
{
    struct index_row row = {.markup = buffer_text(markup), .change = change, .place = index->rows.count};
    *ARRAY_PUSH(index->rows) = row;
}

void index_add(struct page_index *index, const struct experiment_result *result, const char *file)
{
    job_peak_list jobs = find_job_peaks(result);
    struct buffer address = {0};
    text_link_address(&address, file);

    struct buffer row = {0};
    buffer_printf(&row, "<tr><th scope=\"row\"><a href=\"%s\">", buffer_text(&address));
    text_markup(&row, result->experiment->name);
    buffer_add(&row, "</a>");
    write_warnings(result, &jobs, &row);
    buffer_add(&row, "</th><td class=\"change\">");
    double change = write_change(&jobs, &row);
    buffer_add(&row, "</td><td class=\"peaks\">");
    write_peaks(&jobs, &row);
    buffer_printf(&row, "</td><td class=\"picture\"><a href=\"%s\" tabindex=\"-1\" aria-hidden=\"true\">",
                  buffer_text(&address));
    write_picture(&jobs, &row);
    buffer_add(&row, "</a></td></tr>\n");
    add_row(index, &row, change);
    buffer_free(&address);
    free(jobs.items);
}

void index_add_failed(struct page_index *index, const struct experiment_result *result)
{
    struct buffer row = {0};
    buffer_add(&row, "<tr><th scope=\"row\">");
    text_markup(&row, result->experiment->name);
    buffer_add(&row, "</th><td class=\"up failed\" colspan=\"3\">It has no page");
    ARRAY_EACH (run, result->all) {
        if (!run->failure)
            continue;
        buffer_add(&row, ": ");
        text_markup(&row, run_result_source(run));
        buffer_add(&row, ": ");
        text_markup(&row, run->failure->cause);
        break;
    }
    buffer_add(&row, ".</td></tr>\n");
    add_row(index, &row, INFINITY);
}

/* The whole */

static int compare_rows(const void *a, const void *b)
{
    const struct index_row *first = a;
    const struct index_row *second = b;
    if (first->change != second->change)
        return ORDER(second->change, first->change);
    return ORDER(first->place, second->place);
}

void index_write(struct page_index *index, const char *title, struct buffer *out)
{
    ARRAY_SORT(index->rows, compare_rows);
    frame_open(out, title,
               "Each run's peak on its fullest device, against the first run. The largest change is first.");
    buffer_add(
        out, "<main>\n<table class=\"index\">\n<thead><tr><th>experiment</th><th class=\"change\">change</th>"
             "<th>peaks</th><th>timeline</th></tr></thead>\n<tbody>\n");
    ARRAY_EACH (row, index->rows)
        buffer_add(out, row->markup);
    buffer_add(out, "</tbody>\n</table>\n</main>\n");
    frame_close(out);
}

void index_free(struct page_index *index)
{
    ARRAY_EACH (row, index->rows)
        free(row->markup);
    free(index->rows.items);
}
