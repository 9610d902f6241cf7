#include "page/page.h"

#include "base/privacy.h"
#include "base/text.h"
#include "blocks/roles.h"
#include "jobs/file_name.h"
#include "jobs/operands.h"
#include "page/assets.h"
#include "page/frame.h"
#include "page/run_data.h"
#include "report/html.h"
#include "json/writer.h"

#include <stdio.h>
#include <stdlib.h>

/* NULL is written as an empty text. */
static void write_printable_member(struct json_writer *json, const char *key, const char *text)
{
    struct buffer printable = {0};
    text_printable(&printable, text ? text : "", false);
    json_write_text_member(json, key, buffer_text(&printable));
    buffer_free(&printable);
}

/* Runs */

/* -1 for NULL. */
static int64_t place_of_run(const struct experiment_result *result, const struct run_result *run)
{
    for (size_t i = 0; i < result->shown.count; i++)
        if (result->shown.items[i] == run)
            return (int64_t)i;
    return -1;
}

/* A word for a shell that finds the file, with a tilde for its user's home and a star for its machine. */
static void write_path(struct buffer *words, const char *path, const char *process)
{
    const char *name = file_name_in_path(path);
    struct buffer folder = {0};
    buffer_add_slice(&folder, slice_between(path, name));
    privacy_hide_homes(&folder);
    const char *rest = buffer_text(&folder);
    if (path[0] != '~' && slice_starts(slice_of(rest), "~/")) {
        buffer_add(words, "~/");
        rest += strlen("~/");
    }
    struct slice host = file_name_host(name, process);
    if (host.length == 0) {
        char *whole = alloc_printf("%s%s", rest, name);
        text_shell_word(words, whole);
        free(whole);
    } else {
        if (rest[0] != '\0')
            text_shell_word(words, rest);
        buffer_add(words, "*");
        text_shell_word(words, name + host.length);
    }
    buffer_free(&folder);
}

/* The words that make a command read this run again. */
static void write_operands(struct json_writer *json, const struct page *page, const struct run_result *run)
{
    struct buffer words = {0};
    const struct worker_origin *origin = &run->process.origin;
    if (origin->file_count > 1)
        buffer_add(&words, " --ranks");
    for (size_t i = 0; i < origin->file_count; i++) {
        const char *path = run->run->files.items[origin->first_file + i].path;
        buffer_add(&words, " ");
        write_path(&words, operands_is_standard_input(path) ? "TRACE" : path, run->process.id);
    }
    for (size_t i = 0; i < page->counters.count; i++) {
        buffer_add(&words, " --counter ");
        text_shell_word(&words, page->counters.texts[i]);
    }
    for (size_t i = 0; i < page->skips.count; i++) {
        buffer_add(&words, " --skip ");
        text_shell_word(&words, page->skips.patterns[i]);
    }
    write_printable_member(json, "operands", buffer_text(&words));
    buffer_free(&words);
}

static bool is_variant(const struct run_result *run)
{
    const struct run_result *reference = run->reference;
    if (!reference || reference->run->folder == run->run->folder)
        return false;
    /* Files that are named one by one may be the ranks of one job all the same. */
    return run->rank == reference->rank || run->rank == UNKNOWN || reference->rank == UNKNOWN;
}

static void write_runs(struct json_writer *json, const struct page *page)
{
    json_begin_array(json);
    ARRAY_EACH (run, page->result->shown) {
        json_begin_object(json);
        write_printable_member(json, "label", (*run)->label);
        json_write_integer_member(json, "reference", place_of_run(page->result, (*run)->reference));
        json_write_flag_member(json, "isVariant", is_variant(*run));
        write_operands(json, page, *run);
        json_write_text(json, "ownerPairs");
        if ((*run)->reference)
            run_data_write_owner_pairs(json, &(*run)->page_data, &(*run)->reference->page_data);
        else
            json_write_null(json);
        json_write_text(json, "data");
        const struct buffer *data = &(*run)->page_data.json;
        json_write_valid(json, (struct slice){.data = data->data, .length = data->length});
        json_end_object(json);
    }
    json_end_array(json);
}

/* Panels */

static bool has_band(const struct panel *panel)
{
    return panel->lines.count > 0 && panel->lines.items[0].role == LINE_IN_BAND;
}

/* A picture has a legend for each panel, and can give one colour to the highest of every band. A page has one
 * legend, so each run that stands out of a band needs a colour of its own. The result is by run, with 0 for
 * one that has none. The caller frees it. */
static uint32_t *choose_run_colours(const struct page *page)
{
    uint32_t *colours = alloc_zeroed(page->result->shown.count, sizeof *colours);
    /* The palette's first colour is too near the band's. */
    size_t next = 1;
    ARRAY_EACH (panel, page->figure->panels) {
        ARRAY_EACH (line, panel->lines) {
            if (line->role != LINE_LEVEL || colours[line->run] != 0)
                continue;
            if (!has_band(panel)) {
                colours[line->run] = line->pen.colour;
            } else if (next < PALETTE_SIZE) {
                colours[line->run] = palette_colour(next);
                next++;
            }
        }
    }
    return colours;
}

static void write_line(struct json_writer *json, const struct experiment_result *result,
                       const struct line *line, uint32_t colour)
{
    json_begin_object(json);
    const struct curves *curves = &result->shown.items[line->run]->curves;
    json_write_integer_member(json, "run", (int64_t)line->run);
    json_write_integer_member(json, "device", line->curve - curves->devices.items);
    static const char *const roles[] = {
        [LINE_LEVEL] = "level", [LINE_RESERVED] = "reserved", [LINE_IN_BAND] = "band"};
    write_printable_member(json, "role", roles[line->role]);
    json_write_integer_member(json, "colour", colour);
    json_write_flag_member(json, "isDashed", line->pen.dash != DASH_SOLID);
    json_write_integer_member(json, "offset", line->offset);
    json_end_object(json);
}

static void write_panels(struct json_writer *json, const struct page *page)
{
    uint32_t *colours = choose_run_colours(page);
    json_begin_array(json);
    ARRAY_EACH (panel, page->figure->panels) {
        json_begin_object(json);
        write_printable_member(json, "title", panel->title);
        write_printable_member(json, "remark", panel->thin ? panel->remark : NULL);
        json_write_flag_member(json, "isThin", panel->thin);
        json_write_integer_member(json, "top", panel->top);
        json_write_integer_member(json, "capacity", panel->capacity);
        json_write_text(json, "lines");
        json_begin_array(json);
        ARRAY_EACH (line, panel->lines) {
            if (!has_band(panel) || line->role == LINE_IN_BAND)
                write_line(json, page->result, line, line->pen.colour);
            else if (colours[line->run] != 0)
                write_line(json, page->result, line, colours[line->run]);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    free(colours);
}

/* The whole */

static void write_roles(struct json_writer *json)
{
    json_begin_array(json);
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        json_begin_object(json);
        write_printable_member(json, "name", roles_name((enum role)role));
        json_write_integer_member(json, "colour", palette_role_colour((enum role)role));
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_data(const struct page *page, struct buffer *out)
{
    static const char *const axes[] = {[AXIS_TIME] = "time", [AXIS_STEP] = "step", [AXIS_EVENTS] = "events"};
    struct json_writer *json = json_writer_new(out, JSON_COMPACT);
    json_begin_object(json);
    write_printable_member(json, "axis", axes[page->figure->axis]);
    write_printable_member(json, "levelName", page->figure->level_name);
    json_write_text(json, "roles");
    write_roles(json);
    json_write_text(json, "panels");
    write_panels(json, page);
    json_write_text(json, "runs");
    write_runs(json, page);
    json_end_object(json);
    json_writer_free(json);
}

static void write_findings(const struct page *page, struct buffer *out)
{
    buffer_add(out, "<ul class=\"findings\">\n");
    if (page->figure->heading.warning) {
        buffer_add(out, "<li class=\"warning\">");
        text_markup(out, page->figure->heading.warning);
        buffer_add(out, "</li>\n");
    }
    html_write_findings(&page->summary->findings, true, out);
    buffer_add(out, "</ul>\n");
}

static void write_failures(const struct page *page, struct buffer *out)
{
    ARRAY_EACH (failure, page->failures) {
        buffer_printf(out, "<template id=\"failure-%zu-%zu\">\n", failure->run, failure->device);
        html_write_body(&failure->explanation, out);
        buffer_add(out, "</template>\n");
    }
}

void page_write(const struct page *page, struct buffer *out)
{
    frame_open(out, page->figure->heading.title, page->figure->heading.subtitle);
    if (page->index) {
        buffer_add(out, "<nav><a href=\"");
        text_link_address(out, page->index);
        buffer_add(out, "\">All experiments</a></nav>\n");
    }
    write_findings(page, out);
    buffer_add(out, "<main id=\"explorer\"><noscript>The charts need JavaScript.</noscript></main>\n"
                    "<section id=\"summary\">\n<h2>Summary</h2>\n");
    html_write_body(page->summary, out);
    buffer_add(out, "<ul class=\"findings\">\n");
    html_write_findings(&page->summary->findings, false, out);
    buffer_add(out, "</ul>\n</section>\n");
    write_failures(page, out);
    buffer_add(out, "<script id=\"data\" type=\"application/json\">");
    write_data(page, out);
    buffer_printf(out, "</script>\n<script type=\"module\">\n%s</script>\n", (const char *)assets_script);
    frame_close(out);

    struct names hosts = {0};
    experiment_result_list_hosts(page->result, &hosts);
    privacy_hide_workers(out, &hosts);
    privacy_hide_homes(out);
    names_free(&hosts);
}
