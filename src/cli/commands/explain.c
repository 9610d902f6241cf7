/* tracepeak explain */
#include "base/text.h"
#include "base/units.h"
#include "cli/explained.h"
#include "cli/owner_rows.h"

#include <inttypes.h>

static const struct table_column difference_columns[] = {
    RUN_COLUMNS,
    {"device", "device", COLUMN_TEXT},
    {"owner", "owner", COLUMN_TEXT},
    {"bytes", "this run", COLUMN_BYTES},
    {"reference_bytes", "reference", COLUMN_BYTES},
    {"change_bytes", "change", COLUMN_CHANGE},
    COMPLETE_COLUMN,
};

static const struct table_column block_columns[] = {
    RUN_COLUMNS,
    {"device", "device", COLUMN_TEXT},
    {"bytes", "size", COLUMN_BYTES},
    {"age_ns", "age", COLUMN_TIME},
    {"operator", "operator", COLUMN_TEXT},
    {"shapes", "input shapes", COLUMN_TEXT},
    {"owner", "owner", COLUMN_TEXT},
    {"address", "address", COLUMN_PLAIN},
    COMPLETE_COLUMN,
};

static const struct table_column moment_columns[] = {
    RUN_COLUMNS,
    {"device", "device", COLUMN_TEXT},
    {"by", "by", COLUMN_TEXT},
    {"time_ns", "time", COLUMN_TIME},
    {"allocated_bytes", "allocated", COLUMN_BYTES},
    {"held_ns", "held", COLUMN_TIME},
    {"phase", "phase", COLUMN_TEXT},
    {"stack", "stack", COLUMN_TEXT},
    {"requested_bytes", "asked for", COLUMN_BYTES},
    {"reserved_unused_bytes", "reserved but unused", COLUMN_BYTES},
    {"capacity_bytes", "capacity", COLUMN_BYTES},
    COMPLETE_COLUMN,
};

struct explainer {
    struct table *owners, *differences, *blocks, *moments;
    bool lists_blocks;
    struct picture picture;
    struct outfile *file;
};

static bool analyse(const struct session *session, struct job *job, struct reading *reading,
                    struct error *error)
{
    const struct args *args = session->args;
    const struct explainer *explainer = session->context;
    struct explained *result = job->result;
    struct trace *trace = &reading->trace;
    enum grouping by =
        args->by == BY_DEFAULT && args->output.format == FORMAT_FOLDED ? BY_STACK : (enum grouping)args->by;
    /* The stack that set the peak needs the frames, whatever the grouping. */
    if (!job_load(session, job,
                  WANT_MEMORY | stacks_wants(BY_STACK) | (explainer->lists_blocks ? WANT_SHAPES : 0), true,
                  reading, error))
        return false;
    int64_t at = trace_origin(trace) + args->at.time;
    if (args->at.kind == AT_TIME &&
        (at < reading->window.from ||
         at > MINIMUM(reading->window.to, MAXIMUM(trace->memory.end, trace->work.end))))
        return error_set_joined(error,
                                "--at lies outside the run or its window; the last memory event is at %s",
                                units_time(trace->memory.end - trace_origin(trace)).text);
    if (explainer->lists_blocks && !names_count(&trace->shapes))
        findings_add_joined(&job->notes, SEVERITY_NOTE,
                            "it has no input shapes; record with record_shapes=True to see them");
    size_t count = job->summary.devices.count;
    result->by = stacks_settle(trace, by, &job->notes);
    result->devices = alloc_zeroed(count, sizeof *result->devices);
    explain_devices(trace, reading->window, &job->summary,
                    &(struct explain_request){args->at, result->by, explainer->lists_blocks, NULL},
                    result->devices, &job->notes);
    result->layers = explainer->file ? alloc_zeroed(count, sizeof *result->layers) : NULL;
    for (size_t i = 0; result->layers && i < count; i++)
        layers_measure(trace, reading->window, job->summary.devices.items[i].number, result->by,
                       &result->devices[i].owners, (size_t)(explainer->picture.width * POINTS_PER_INCH),
                       &result->layers[i]);
    return true;
}

static void release(struct job *job)
{
    struct explained *result = job->result;
    for (size_t i = 0; result->devices && i < job->summary.devices.count; i++) {
        explain_free(&result->devices[i]);
        if (result->layers)
            free(result->layers[i].columns.items);
    }
    free(result->devices);
    free(result->layers);
}

static void describe_cause(struct page *page, const struct explanation *explanation)
{
    enum { OUTER_FRAMES = 2, INNER_FRAMES = 10 };
    size_t count = explanation->stack.count;
    page_line(page,
              explanation->cause.kind == RECORD_FAILURE ? "The request for %s came%s"
                                                        : "It was set by an allocation of %s%s",
              units_bytes(explanation->cause.memory.bytes).text, count ? " in:" : " outside any span.");
    for (size_t i = 0; i < count; i++) {
        if (i == OUTER_FRAMES && count > OUTER_FRAMES + INNER_FRAMES + 1) {
            page_line(page, "  (%zu more)", count - OUTER_FRAMES - INNER_FRAMES);
            i = count - INNER_FRAMES;
        }
        page_line(page, "  %s", names_text(&explanation->texts, explanation->stack.items[i]));
    }
}

static void present_moment(struct session *session, const struct job *job,
                           const struct device_summary *device, const struct explanation *explanation,
                           enum grouping by)
{
    const struct explainer *explainer = session->context;
    const struct moment *at = &session->args->at;
    const struct record *cause = &explanation->cause;
    const char *phase =
        explanation->phase == NAME_NONE ? NULL : names_text(&explanation->texts, explanation->phase);
    bool failed = at->kind == AT_FAILURE;
    int64_t allocated = failed && cause->memory.total != UNKNOWN ? cause->memory.total : explanation->level;
    int64_t unused = failed && cause->memory.reserved > 0 ? cause->memory.reserved - allocated : UNKNOWN;
    int64_t held = at->kind == AT_PEAK ? device->peak_held : UNKNOWN;
    struct buffer text = {0};
    ARRAY_EACH (name, explanation->stack)
        buffer_printf(&text, "%s%s", text.length ? ";" : "", names_text(&explanation->texts, *name));
    TABLE_ADD(explainer->moments, RUN_CELLS(job), TEXT(device->name), TEXT(owner_rows_grouping(by)),
              INTEGER(explanation->time), INTEGER(allocated), INTEGER(held), TEXT(phase),
              TEXT(text.length ? buffer_text(&text) : NULL), INTEGER(failed ? cause->memory.bytes : UNKNOWN),
              INTEGER(unused), INTEGER(device->capacity), COMPLETE_CELL(job));

    text.length = 0;
    buffer_printf(&text, "%s %s at %s",
                  failed                ? "Out of memory with"
                  : at->kind == AT_PEAK ? "The peak is"
                                        : "The level is",
                  units_bytes(allocated).text, units_time(explanation->time).text);
    if (phase)
        buffer_printf(&text, ", in the phase %s", phase);
    if (at->kind == AT_PEAK && phase)
        buffer_printf(&text, ", and held %s%s", held == UNKNOWN ? "to the end" : "for ",
                      held == UNKNOWN ? "" : units_time(held).text);
    page_line(&session->page, "%s%s.", buffer_text(&text),
              at->kind == AT_PEAK && !phase ? ": the baseline, which nothing exceeds" : "");
    buffer_free(&text);
    if (phase)
        describe_cause(&session->page, explanation);
    if (failed)
        page_table(&session->page, explainer->moments, explainer->moments->row_count - 1,
                   "requested_bytes allocated_bytes reserved_unused_bytes capacity_bytes");
}

static void present_blocks(struct session *session, const struct job *job, const char *device,
                           const struct explanation *explanation, enum grouping by)
{
    struct table *table = ((const struct explainer *)session->context)->blocks;
    const struct names *texts = &explanation->texts;
    size_t first_row = table->row_count, count = explanation->blocks.count, top = session_top(session, count);
    int64_t rest = 0;
    for (size_t i = 0; i < count; i++) {
        const struct listed_block *block = &explanation->blocks.items[i];
        if (i >= top)
            rest += block->size;
        else
            TABLE_ADD(table, RUN_CELLS(job), TEXT(device), INTEGER(block->size),
                      INTEGER(explanation->time - block->time), TEXT(names_text(texts, block->op)),
                      TEXT(block->shapes == NAME_NONE ? NULL : names_text(texts, block->shapes)),
                      TEXT(names_text(texts, block->owner)),
                      INTEGER(explanation->addressed ? (int64_t)block->address : UNKNOWN),
                      COMPLETE_CELL(job));
    }

    if (top < count)
        TABLE_ADD(table, RUN_CELLS(job), TEXT(device), INTEGER(rest), INTEGER(UNKNOWN),
                  TEXT(units_others(count - top).text), TEXT(NULL), TEXT(NULL), INTEGER(UNKNOWN),
                  COMPLETE_CELL(job));

    page_table(&session->page, table, first_row,
               by == BY_OP ? "bytes age_ns operator shapes" : "bytes age_ns operator shapes owner");
}

/* Flame graph tools take no negative sizes. Runs and devices are told apart only where there are several. */
static void write_folded(struct session *session, const struct group *group, const struct job *job,
                         const char *device, const struct owners *owners)
{
    struct buffer *out = &session->page.out;
    const char *roots[] = {session->experiments.count > 1 ? job->experiment->name : NULL,
                           group->runs.count > 1 ? job->label : NULL,
                           job->summary.devices.count > 1 ? device : NULL};
    ARRAY_EACH (row, owners->rows) {
        if (row->bytes < 0) {
            session_say(session, SEVERITY_WARNING,
                        "%s, %s: the row %s of %" PRId64
                        " bytes is negative, and left out of the folded stacks",
                        job->label, device, row->name, row->bytes);
            continue;
        }
        for (size_t i = 0; i < COUNT_OF(roots); i++) {
            text_printable(out, roots[i] ? roots[i] : "", false);
            buffer_add(out, roots[i] ? ";" : "");
        }
        text_printable(out, row->name, false);
        buffer_printf(out, " %" PRId64 "\n", row->bytes);
    }
}

static void present_difference(struct session *session, const struct job *job, size_t index,
                               const struct job *first)
{
    struct table *table = ((const struct explainer *)session->context)->differences;
    const struct explained *result = job->result, *reference = first->result;
    const struct device_summary *device = &job->summary.devices.items[index],
                                *twin = summary_counterpart(&first->summary, &job->summary, device);
    const struct explanation *now = &result->devices[index],
                             *before = twin ? &reference->devices[twin - first->summary.devices.items] : NULL;
    if (!before || !before->found) {
        session_say(session, SEVERITY_NOTE, "%s has nothing to set beside %s of %s", first->label,
                    device->name, job->label);
        return;
    }
    bool alike = result->by == reference->by;
    struct owners changes = {0};
    owners_subtract(alike ? &now->owners : &now->operators, alike ? &before->owners : &before->operators,
                    &changes);
    size_t first_row = table->row_count, changed = changes.rows.count;
    while (session->page.style != PAGE_HIDDEN && changed &&
           changes.rows.items[changed - 1].bytes == changes.rows.items[changed - 1].reference_bytes)
        changed--;
    size_t top = session_top(session, changed);
    for (size_t i = 0; i < MINIMUM(top + 1, changes.rows.count); i++) {
        struct short_text name;
        struct owner row = i < top ? changes.rows.items[i] : owners_rest(&changes, top, &name);
        TABLE_ADD(table, RUN_CELLS(job), TEXT(device->name), TEXT(row.name), INTEGER(row.bytes),
                  INTEGER(row.reference_bytes), INTEGER(row.bytes - row.reference_bytes),
                  INTEGER(job->facts.complete && first->facts.complete));
    }
    page_heading(&session->page, "%s against %s, %s", job->label, first->label, device->name);
    page_line(&session->page, "The %s changed by %s (%s), from %s to %s.%s",
              session->args->at.kind == AT_PEAK ? "peak" : "level",
              units_change(now->level - before->level).text,
              units_amount(llabs(now->level - before->level), "byte").text, units_bytes(before->level).text,
              units_bytes(now->level).text,
              alike ? "" : " Only one run has Python frames, so the owners are operators.");
    page_table(&session->page, table, first_row, "owner reference_bytes bytes change_bytes");
    owners_free(&changes);
}

static bool is_shown(const struct session *session, const struct group *group, const struct job *job,
                     size_t index)
{
    return ((const struct explained *)job->result)->devices[index].found &&
           !group_hides(session, group, &job->summary.devices.items[index]);
}

static size_t present_run(struct session *session, const struct group *group, const struct job *job)
{
    const struct explainer *explainer = session->context;
    const struct explained *result = job->result;
    size_t shown = 0;
    for (size_t i = 0; i < job->summary.devices.count; i++) {
        const struct device_summary *device = &job->summary.devices.items[i];
        const struct explanation *explanation = &result->devices[i];
        if (!is_shown(session, group, job, i))
            continue;
        group_heading(session, job, device->name);
        present_moment(session, job, device, explanation, result->by);
        owner_rows_present(session, explainer->owners, job, device->name, &explanation->owners,
                           explanation->level);
        if (result->by == BY_FRAME && explanation->owners.rows.count < 3 &&
            explanation->operators.rows.count > explanation->owners.rows.count)
            page_line(&session->page,
                      "Few frames of your own allocate here; --by module or --by op says more.");
        present_blocks(session, job, device->name, explanation, result->by);
        if (session->args->output.format == FORMAT_FOLDED)
            write_folded(session, group, job, device->name, &explanation->owners);
        shown++;
    }
    return shown;
}

static void present(struct session *session, struct group *group)
{
    struct explainer *explainer = session->context;
    size_t shown = 0;
    ARRAY_EACH (job, group->runs)
        shown += present_run(session, group, *job);
    if (!shown) {
        session_fail(session, "%s: it has no out-of-memory event%s; use --at peak or --at end",
                     job_source_name(group->runs.items[0]),
                     window_is_requested(&session->args->input.window) ? " in that window" : "");
        return;
    }
    for (size_t run = 1; run < group->runs.count; run++)
        for (size_t i = 0; i < group->runs.items[run]->summary.devices.count; i++)
            if (is_shown(session, group, group->runs.items[run], i))
                present_difference(session, group->runs.items[run], i, group->runs.items[0]);
    group_note_minor_cpu(session, group);
    if (!explainer->file)
        return;
    struct buffer bytes = {0};
    struct error error;
    if (explained_draw(session, group, explainer->picture, &bytes, &error) &&
        (outfile_write(explainer->file, bytes.data, bytes.length), outfile_commit(explainer->file, &error)))
        session_wrote(session, session->args->output.file);
    else
        session_fail(session, "%s", joined_text(error.cause, error.remedy).text);
    buffer_free(&bytes);
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    const char *file = args->output.file;
    struct explainer explainer = {
        .lists_blocks = args->blocks || (args->output.table && strcmp(args->output.table, "blocks") == 0)};
    if (file && (!session_check_one_picture(session, error) ||
                 !session_picture(session, file, &explainer.picture, error)))
        return false;
    explainer.file = file ? session_begin_output(session, file, error) : NULL;
    if (file && !explainer.file)
        return false;
    explainer.owners = session_add_table(session, owner_rows_table("owners"));
    explainer.differences =
        session_add_table(session, (struct table)TABLE_OF("differences", difference_columns));
    explainer.blocks = session_add_table(session, (struct table)TABLE_OF("blocks", block_columns));
    explainer.moments = session_add_table(session, (struct table)TABLE_OF("moments", moment_columns));
    if (args->blocks && !session->csv_table)
        session->csv_table = "blocks";
    session->context = &explainer;
    group_run_all(session,
                  &(struct method){sizeof(struct explained), RUNS_AGAINST_FIRST, analyse, present, release});
    outfile_free(explainer.file);
    return true;
}

const struct command command_explain = {
    "explain",
    FOR_EXPLAIN,
    "say who allocated the peak, and what changed between runs",
    "owners differences blocks moments",
    "  tracepeak explain transformer baseline --by module\n"
    "  tracepeak explain transformer baseline checkpointed -o owners.png\n"
    "  tracepeak explain synthetic-oom fp32 --at oom --blocks\n"
    "  tracepeak explain transformer baseline --format folded > peak.folded\n",
    run,
};
