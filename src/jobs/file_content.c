#include "jobs/file_content.h"

#include "formats/chrome/export_info.h"
#include "formats/chrome/header.h"
#include "formats/formats.h"
#include "formats/snapshot/snapshot.h"
#include "formats/unsupported.h"
#include "jobs/file_name.h"

#include <string.h>
#include <sys/stat.h>

static struct source *open_file(const char *path)
{
    struct error unused;
    return source_open(path, &(struct source_options){0}, &unused);
}

bool file_content_is_unrelated(const char *path)
{
    struct source *source = open_file(path);
    if (!source)
        return false;
    struct slice head = source_head(source);
    bool is_unrelated;
    if (snapshot_probe(head)) {
        is_unrelated = !snapshot_is_likely(head);
    } else if (sniff_is_log(head)) {
        is_unrelated = !slice_holds(head, "Vulkan Timings:") && !slice_holds(head, "\"phases\"");
    } else {
        struct trace trace = {0};
        struct read_options nothing = {.scan = scan_available()->scan, .threads = 1};
        struct error error;
        is_unrelated = !formats_read_trace(&trace, source, &nothing, &error) && error.foreign;
        trace_free(&trace);
    }
    source_close(source);
    return is_unrelated;
}

static bool starts_like_recording(const char *name, struct slice head)
{
    if (snapshot_is_likely(head) || unsupported_is_snapshot(head))
        return true;
    /* An archive counts only under a name such as trace.json.xz. Any other is more likely a checkpoint. */
    if (unsupported_has_signature(head))
        return strstr(name, ".json.") || strstr(name, ".pickle.") || strstr(name, ".pkl.");
    return formats_find(head) && (slice_holds(head, "\"traceEvents\"") || slice_holds(head, "\"ph\"") ||
                                  slice_holds(head, "\"[memory]\""));
}

static bool is_recording(const char *path, bool trusts_ending)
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
    return starts_so || (has_ending && is_named_so && !is_log && !file_content_is_unrelated(path));
}

bool file_content_is_recording(const char *path)
{
    return is_recording(path, false);
}

bool file_content_may_be_recording(const char *path)
{
    return is_recording(path, true);
}

bool file_content_is_export(const char *path)
{
    struct source *source = open_file(path);
    bool is_export = source && export_info_starts(source_head(source));
    source_close(source);
    return is_export;
}

bool file_content_has_recorded_steps(const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct source *source = open_file(path);
    bool has_steps = source && header_starts_recorded_steps(source_head(source));
    source_close(source);
    return has_steps;
}

int64_t file_content_rank(const char *path)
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
