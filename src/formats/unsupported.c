#include "formats/unsupported.h"

#include "base/alloc.h"
#include "base/text_match.h"
#include "json/lookahead.h"

#define EXPORT_ADVICE "write a trace with prof.export_chrome_trace()"
#define TIME_ADVICE "`tracepeak time` reads it"

enum file_kind {
    KIND_UNRELATED,    /* a search of a folder passes over it */
    KIND_LOG,          /* likewise, but the reader of logs may make something of it */
    KIND_HIDDEN_TRACE, /* it holds a trace, or was meant to */
};

struct refusal {
    const char *cause;
    const char *remedy;
    enum file_kind kind;
};

struct known_bytes {
    const char *bytes;
    size_t offset;
    struct refusal refusal;
};

static const struct known_bytes signatures[] = {
    {.bytes = "version https://git-lfs",
     .refusal = {.cause = "it is a Git LFS pointer, not the trace",
                 .remedy = "run `git lfs pull`",
                 .kind = KIND_HIDDEN_TRACE}},
    {.bytes = "PK\x03\x04",
     .refusal = {.cause = "it is a zip archive (or a torch.save file)",
                 .remedy = "unzip it and name the trace inside; a checkpoint has none",
                 .kind = KIND_HIDDEN_TRACE}},
    {.bytes = "ustar",
     .offset = 257,
     .refusal = {.cause = "it is a tar archive",
                 .remedy = "unpack it and name the trace inside",
                 .kind = KIND_HIDDEN_TRACE}},
    {.bytes = "BZh",
     .refusal = {.cause = "it is bzip2 data",
                 .remedy = "pipe it in with `bzcat FILE | tracepeak summary -`",
                 .kind = KIND_HIDDEN_TRACE}},
    {.bytes = "\xfd\x37zXZ",
     .refusal = {.cause = "it is xz data",
                 .remedy = "pipe it in with `xzcat FILE | tracepeak summary -`",
                 .kind = KIND_HIDDEN_TRACE}},
    {.bytes = "\x04\x22\x4d\x18",
     .refusal = {.cause = "it is lz4 data",
                 .remedy = "pipe it in with `lz4cat FILE | tracepeak summary -`",
                 .kind = KIND_HIDDEN_TRACE}},
    {.bytes = "SQLite format 3",
     .refusal = {.cause = "it is an SQLite database, such as Nsight Systems writes",
                 .remedy = EXPORT_ADVICE,
                 .kind = KIND_UNRELATED}},
    {.bytes = "\x89PNG",
     .refusal = {.cause = "it is a picture, not a trace",
                 .remedy = "name the .json file that the profiler wrote",
                 .kind = KIND_UNRELATED}},
};

/* {"kind": "warm", "total_s": 1.5, "phases": [...]} */
static bool is_timing_log(struct slice head)
{
    return lookahead_json_start(head).kind == JSON_START_OBJECT && slice_holds(head, "\"total_s\"");
}

/* [[1700000000, 1700000100], [[0, 512, 0], [0, 1024, 0]]] */
static bool is_memory_timeline(struct slice head)
{
    return lookahead_json_start(head).kind == JSON_START_ARRAY_OF_ARRAYS;
}

/* A control byte near the start. ESC is not one, since it colours many logs. */
static bool is_binary(struct slice head)
{
    enum { BYTES_LOOKED_AT = 64, ESCAPE = 0x1b };
    for (size_t i = 0; i < MINIMUM(head.length, BYTES_LOOKED_AT); i++) {
        char byte = head.data[i];
        if ((unsigned char)byte < ' ' && !text_is_space(byte) && byte != ESCAPE)
            return true;
    }
    return false;
}

/* The tag of its first packet, field 1 with a length, is the byte of a line break. */
static bool is_perfetto(struct slice head)
{
    return slice_starts(head, "\n") && is_binary(head);
}

static bool starts_with_zero(struct slice head)
{
    return head.length > 0 && head.data[0] == '\0';
}

/* STAGE:2024-05-01 12:00:00 Completed Stage: Collection
 * {"traceEvents": [ */
static bool has_text_before_trace(struct slice head)
{
    return slice_holds(head, "\"traceEvents\"");
}

static bool is_vulkan_log(struct slice head)
{
    return slice_holds(head, "Vulkan Timings:");
}

/* The forms of a snapshot that are not read */

/* A head may hold only segments, or if the keys were sorted only entries. */
static bool has_keys_of_snapshot(struct slice head)
{
    if (slice_holds(head, "total_size") && slice_holds(head, "allocated_size") && slice_holds(head, "blocks"))
        return true;
    return slice_holds(head, "device_traces");
}

/* {"segments": [{"device": 0, "address": 1024, "total_size": 512, "allocated_size": 512, ... */
static bool is_snapshot_as_json(struct slice head)
{
    enum json_start_kind kind = lookahead_json_start(head).kind;
    bool is_json = kind == JSON_START_OBJECT || kind == JSON_START_ARRAY_OF_OBJECTS;
    return is_json && has_keys_of_snapshot(head) && !slice_holds(head, "\"traceEvents\"") &&
           !slice_holds(head, "\"ph\"");
}

/* Pickle protocols 0 and 1 have no signature, and start with the opcodes of a dict or a list. */
static bool is_old_pickle_of_snapshot(struct slice head)
{
    bool is_pickle = slice_starts(head, "(dp") || slice_starts(head, "(lp") || slice_starts(head, "}q") ||
                     slice_starts(head, "]q");
    return is_pickle && has_keys_of_snapshot(head);
}

/* torch.cuda._memory_viz writes a page whose script hands the pickle, in base64, to add_local_files. */
static bool is_viewer_page(struct slice head)
{
    return slice_starts(text_trim(head), "<") && slice_holds(head, "local_files") &&
           slice_holds(head, "base64");
}

bool unsupported_is_snapshot(struct slice head)
{
    return is_snapshot_as_json(head) || is_old_pickle_of_snapshot(head) || is_viewer_page(head);
}

struct guess {
    bool (*fits)(struct slice head);
    struct refusal refusal;
};

/* The first guess that fits is used, so each comes before the looser ones that would fit too. */
static const struct guess guesses[] = {
    {.fits = is_snapshot_as_json,
     .refusal = {.cause = "it is a memory snapshot as JSON, and only its pickle is read",
                 .remedy = "convert it in Python, with pickle.dump(json.load(source), target)",
                 .kind = KIND_HIDDEN_TRACE}},
    {.fits = is_old_pickle_of_snapshot,
     .refusal = {.cause = "it is a memory snapshot in pickle protocol 0 or 1, and only 2 to 5 are read",
                 .remedy =
                     "dump it with a newer one; if you trust the file, pickle.dump(pickle.load(source), "
                     "target) converts it",
                 .kind = KIND_HIDDEN_TRACE}},
    {.fits = is_viewer_page,
     .refusal = {.cause = "it is a page of PyTorch's viewer with a memory snapshot inside",
                 .remedy =
                     "name the pickle that it was made from, or take that out with "
                     "`grep -o '\"base64\": \"[^\"]*' FILE | cut -d'\"' -f4 | base64 -d > snapshot.pickle`",
                 .kind = KIND_HIDDEN_TRACE}},
    {.fits = is_timing_log,
     .refusal = {.cause = "it is a log of timings, which has no traceEvents",
                 .remedy = TIME_ADVICE,
                 .kind = KIND_LOG}},
    {.fits = is_memory_timeline,
     .refusal = {.cause = "it looks like the output of export_memory_timeline(), which holds no events",
                 .remedy = EXPORT_ADVICE,
                 .kind = KIND_UNRELATED}},
    {.fits = is_perfetto,
     .refusal = {.cause = "it looks like a Perfetto protobuf trace",
                 .remedy = "convert it with `traceconv json`, or " EXPORT_ADVICE,
                 .kind = KIND_UNRELATED}},
    {.fits = starts_with_zero,
     .refusal = {.cause = "it starts with zero bytes, as a file does that was never fully written",
                 .remedy = "copy or record the trace again",
                 .kind = KIND_HIDDEN_TRACE}},
    {.fits = is_binary,
     .refusal = {.cause = "it is binary data, not a JSON trace",
                 .remedy = EXPORT_ADVICE,
                 .kind = KIND_UNRELATED}},
    {.fits = has_text_before_trace,
     .refusal = {.cause = "other text stands before the trace's JSON",
                 .remedy = "remove it, so that the file starts with {",
                 .kind = KIND_HIDDEN_TRACE}},
    {.fits = is_vulkan_log,
     .refusal = {.cause = "it is a ggml Vulkan log, which has no traceEvents",
                 .remedy = TIME_ADVICE,
                 .kind = KIND_LOG}},
};

/* The first timings of a log may come after the head. */
static const struct refusal any_other_text = {
    .cause = "it is not a JSON trace with traceEvents",
    .remedy = EXPORT_ADVICE,
    .kind = KIND_LOG,
};

static const struct known_bytes *find_signature(struct slice head)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        const struct known_bytes *signature = &signatures[i];
        if (head.length <= signature->offset)
            continue;
        struct slice rest = slice_between(head.data + signature->offset, head.data + head.length);
        if (slice_starts(rest, signature->bytes))
            return signature;
    }
    return NULL;
}

static const struct refusal *find_refusal(struct slice head)
{
    const struct known_bytes *signature = find_signature(head);
    if (signature)
        return &signature->refusal;
    for (size_t i = 0; i < COUNT_OF(guesses); i++)
        if (guesses[i].fits(head))
            return &guesses[i].refusal;
    return &any_other_text;
}

bool unsupported_has_signature(struct slice head)
{
    return find_signature(head) != NULL;
}

bool unsupported_may_be_log(struct slice head)
{
    return find_refusal(head)->kind == KIND_LOG;
}

void unsupported_refuse(struct slice head, struct error *error)
{
    const struct refusal *refusal = find_refusal(head);
    error_set(error, "%s", refusal->cause);
    error_advise(error, "%s", refusal->remedy);
    error->foreign = refusal->kind != KIND_HIDDEN_TRACE;
}
