#include "runs/files/recording_file.h"

#include "read/chrome/mark.h"
#include "read/foreign.h"
#include "read/formats.h"
#include "read/snapshot/snapshot.h"
#include "read/sniff.h"
#include "runs/files/file_name.h"
#include "runs/files/foreign.h"

static struct source *open_file(const char *path)
{
    struct error unused;
    return source_open(path, &(struct source_options){0}, &unused);
}

static bool starts_like_recording(struct slice head)
{
    if (snapshot_is_likely(head) || foreign_is_snapshot(head))
        return true;
    return formats_find(head) && (slice_holds(head, "\"traceEvents\"") || slice_holds(head, "\"[memory]\""));
}

bool recording_file_is_one(const char *path)
{
    const char *name = file_name_in_path(path);
    enum named_like kind = file_name_parse(name).kind;
    bool is_named_so = kind == NAMED_LIKE_TRACE || kind == NAMED_LIKE_SNAPSHOT;
    struct source *source = open_file(path);
    if (!source)
        return is_named_so;
    struct slice head = source_head(source);
    /* As in trace.json.xz. A zip archive of another name is more likely a checkpoint. */
    bool is_packed = foreign_has_signature(head) && slice_holds(slice_of(name), ".json.");
    bool is_plainly_one = is_packed || starts_like_recording(head);
    bool is_log = sniff_is_log(head);
    source_close(source);
    return is_plainly_one || (is_named_so && !is_log && !foreign_is_file(path));
}

bool recording_file_is_export(const char *path)
{
    struct source *source = open_file(path);
    bool is_export = source && mark_starts(source_head(source));
    source_close(source);
    return is_export;
}

int64_t recording_file_rank(const char *path)
{
    struct source *source = open_file(path);
    struct trace trace = {0};
    struct read_options nothing = {.scan = scan_available()->scan, .threads = 1};
    struct error unused;
    int64_t rank = source && formats_read_trace(&trace, source, &nothing, &unused) ? trace.rank : UNKNOWN;
    trace_free(&trace);
    source_close(source);
    return rank;
}
