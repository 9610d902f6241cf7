#include "jobs/file_content.h"

#include "formats/chrome/mark.h"
#include "formats/foreign.h"
#include "formats/formats.h"
#include "formats/snapshot/snapshot.h"
#include "formats/sniff.h"
#include "jobs/file_name.h"

#include <string.h>

bool foreign_is_file(const char *path)
{
    struct error error;
    struct source *source = source_open(path, &(struct source_options){0}, &error);
    if (!source)
        return false;
    struct slice head = source_head(source);
    bool foreign;
    if (snapshot_probe(head)) {
        foreign = !snapshot_is_likely(head);
    } else if (sniff_is_log(head)) {
        foreign = !slice_holds(head, "Vulkan Timings:") && !slice_holds(head, "\"phases\"");
    } else {
        struct trace trace = {0};
        struct read_options nothing = {.scan = scan_available()->scan, .threads = 1};
        foreign = !formats_read_trace(&trace, source, &nothing, &error) && error.foreign;
        trace_free(&trace);
    }
    source_close(source);
    return foreign;
}

static struct source *open_file(const char *path)
{
    struct error unused;
    return source_open(path, &(struct source_options){0}, &unused);
}

static bool starts_like_recording(const char *name, struct slice head)
{
    if (snapshot_is_likely(head) || foreign_is_snapshot(head))
        return true;
    /* As in trace.json.xz. An archive of another name is more likely a checkpoint. */
    if (foreign_has_signature(head))
        return strstr(name, ".json.") || strstr(name, ".pickle.") || strstr(name, ".pkl.");
    return formats_find(head) && (slice_holds(head, "\"traceEvents\"") || slice_holds(head, "\"ph\"") ||
                                  slice_holds(head, "\"[memory]\""));
}

static bool judge(const char *path, bool trusts_ending)
{
    const char *name = file_name_in_path(path);
    enum named_like kind = file_name_parse(name).kind;
    bool has_ending = kind == NAMED_LIKE_TRACE || kind == NAMED_LIKE_SNAPSHOT;
    struct source *source = open_file(path);
    if (!source)
        return has_ending;
    struct slice head = source_head(source);
    bool starts_so = starts_like_recording(name, head);
    bool is_log = sniff_is_log(head);
    /* Other JSON is everywhere, and may be empty or broken. What is not JSON under such a name may be a
     * pointer of Git LFS. */
    bool is_named_so = trusts_ending || strstr(name, "trace") || (head.length > 0 && !formats_find(head));
    source_close(source);
    return starts_so || (has_ending && is_named_so && !is_log && !foreign_is_file(path));
}

bool recording_file_is_one(const char *path)
{
    return judge(path, false);
}

bool recording_file_may_be_one(const char *path)
{
    return judge(path, true);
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
