#include "jobs/worker_reader.h"

#include "base/units.h"
#include "formats/formats.h"
#include "model/join.h"
#include "model/limits.h"

bool worker_reader_open_source(struct worker_reader *reader, struct error *error)
{
    if (!reader->source)
        reader->source =
            source_open(reader->run->files.items[reader->next_file].path, &reader->source_options, error);
    return reader->source != NULL;
}

static void close_source(struct worker_reader *reader)
{
    source_close(reader->source);
    reader->source = NULL;
}

/* Reads the next file, and moves past it whatever comes of that. */
static bool read_file(struct worker_reader *reader, const struct read_options *options, struct trace *trace,
                      struct error *error)
{
    bool opened = worker_reader_open_source(reader, error);
    reader->next_file++;
    if (!opened)
        return false;
    return formats_read_trace(trace, reader->source, options, error);
}

/* Reads the next file into `ahead`, or tells the join that it cannot be read. */
static void read_ahead(struct worker_reader *reader, struct join *join, struct error *first_failure,
                       size_t *failure_count)
{
    /* The steps' numbers tell whether one cycle goes on from another, and the addresses which frees are
     * stale. */
    struct read_options options = reader->options;
    options.wants |= WANT_STEPS;
    if (options.wants & WANT_MEMORY)
        options.wants |= WANT_BLOCKS;

    const char *path = reader->run->files.items[reader->next_file].path;
    struct error failure;
    reader->has_ahead = read_file(reader, &options, &reader->ahead, &failure);
    close_source(reader);
    if (reader->has_ahead)
        return;
    trace_free(&reader->ahead);
    join_leave_out(join, path, &failure);
    if (*failure_count == 0) {
        *first_failure = failure;
        error_prefix(first_failure, "%s", path);
    }
    *failure_count += 1;
}

/* Joins files up to the first of another process, which stays in `ahead`. */
static bool join_files(struct worker_reader *reader, struct join *join, struct worker_origin *origin,
                       struct error *error)
{
    size_t failure_count = 0;
    struct error first_failure;
    while (reader->has_ahead || reader->next_file < reader->run->files.count) {
        if (!reader->has_ahead)
            read_ahead(reader, join, &first_failure, &failure_count);
        if (reader->has_ahead) {
            if (!join_fits(join, &reader->ahead))
                break;
            const struct cycle_file *file = &reader->run->files.items[reader->next_file - 1];
            bool added = join_add(join, &reader->ahead, file->number, file->path, error);
            trace_free(&reader->ahead);
            reader->has_ahead = false;
            if (!added)
                return false;
        }
        origin->file_count++;
    }
    if (failure_count > 0 && failure_count == origin->file_count) {
        *error = first_failure;
        return false;
    }
    return join_finish(join, error);
}

static bool read_process_files(struct worker_reader *reader, struct trace *trace,
                               struct worker_origin *origin, struct error *error)
{
    if (reader->run->files.count == 1) {
        *origin = (struct worker_origin){.file_count = 1};
        return read_file(reader, &reader->options, trace, error);
    }
    *origin = (struct worker_origin){.first_file = reader->next_file};
    if (reader->has_ahead)
        origin->first_file--;
    struct join join = join_open(trace);
    bool joined = join_files(reader, &join, origin, error);
    join_close(&join);
    return joined;
}

static bool has_more_parts(const struct worker_reader *reader)
{
    return reader->next_process < names_count(&reader->merged.processes);
}

static void drop_merged(struct worker_reader *reader)
{
    split_close(reader->split);
    reader->split = NULL;
    trace_free(&reader->merged);
}

static void stop_reading(struct worker_reader *reader)
{
    drop_merged(reader);
    trace_free(&reader->ahead);
    reader->has_ahead = false;
    reader->next_file = reader->run->files.count;
}

static bool next_merged_process(struct worker_reader *reader, struct trace *trace,
                                struct worker_origin *origin, struct error *error)
{
    *origin = reader->merged_origin;
    uint32_t process = reader->next_process;
    reader->next_process++;
    bool copied = split_take(reader->split, process, trace, error);
    if (!has_more_parts(reader))
        drop_merged(reader);
    if (!copied)
        stop_reading(reader);
    return copied;
}

bool worker_reader_has_more(const struct worker_reader *reader)
{
    return has_more_parts(reader) || reader->has_ahead || reader->next_file < reader->run->files.count;
}

bool worker_reader_next(struct worker_reader *reader, struct trace *trace, struct worker_origin *origin,
                        struct error *error)
{
    if (has_more_parts(reader))
        return next_merged_process(reader, trace, origin, error);
    if (!read_process_files(reader, trace, origin, error)) {
        stop_reading(reader);
        return false;
    }
    if (names_count(&trace->processes) > run_limits.processes) {
        error_set(error, "it has memory events of more than %s processes, which is the limit for one file",
                  units_count((int64_t)run_limits.processes).text);
        error_advise(error, "merge fewer ranks, or give each its own file");
        stop_reading(reader);
        return false;
    }
    if (reader->keeps_merged || names_count(&trace->processes) < 2)
        return true;

    reader->merged = *trace;
    *trace = (struct trace){0};
    reader->split = split_open(&reader->merged);
    reader->merged_origin = *origin;
    reader->merged_origin.is_part = true;
    reader->merged_origin.process_count = names_count(&reader->merged.processes);
    reader->next_process = 0;
    return next_merged_process(reader, trace, origin, error);
}

bool worker_reader_is_one_recording(const struct worker_reader *reader)
{
    const struct run *run = reader->run;
    if (run->unread.count == 0)
        return true;
    struct cycle_file ends[] = {run->files.items[0], run->files.items[0]};
    ARRAY_EACH (file, run->unread) {
        if (file->number < ends[0].number)
            ends[0] = *file;
        if (file->number > ends[1].number)
            ends[1] = *file;
    }
    struct run both = {.files = {.items = ends, .count = COUNT_OF(ends)}};
    struct worker_reader again = {.run = &both, .options = reader->options, .keeps_merged = true};
    again.options.wants = WANT_MEMORY;

    struct trace trace = {0};
    struct worker_origin origin;
    struct error unused;
    bool has_rerun = worker_reader_next(&again, &trace, &origin, &unused) && worker_reader_has_more(&again);
    trace_free(&trace);
    worker_reader_close(&again);
    return !has_rerun;
}

void worker_reader_close(struct worker_reader *reader)
{
    stop_reading(reader);
    close_source(reader);
}
