#include "read/sniff.h"

#include "read/chrome/recover/salvage.h"

#define EXPORT_ADVICE "write a trace with prof.export_chrome_trace()"

struct signature {
    size_t offset;
    const char *bytes, *meaning;
    bool holds_trace; /* it stands for a trace, so a search of a folder must not pass over it */
};

static const struct signature signatures[] = {
    {0, "version https://git-lfs", "it is a Git LFS pointer, not the trace; run `git lfs pull`", true},
    {0, "PK\x03\x04", "it is a zip archive (or a torch.save file); unzip it and name the trace inside", true},
    {257, "ustar", "it is a tar archive; unpack it and name the trace inside", true},
    {0, "BZh", "it is bzip2 data; pipe it in with `bzcat FILE | tracepeak summary -`", true},
    {0,
     "\xfd"
     "7zXZ",
     "it is xz data; pipe it in with `xzcat FILE | tracepeak summary -`", true},
    {0, "\x04\x22\x4d\x18", "it is lz4 data; pipe it in with `lz4cat FILE | tracepeak summary -`", true},
    {0, "SQLite format 3", "it is an SQLite database, such as Nsight Systems writes; " EXPORT_ADVICE, false},
    {0, "\x89PNG", "it is a picture, not a trace; name the .json file that the profiler wrote", false},
};

static enum content refuse(struct error *error, bool foreign, const char *meaning)
{
    error_set_joined(error, "%s", meaning);
    error->foreign = foreign;
    return CONTENT_REFUSED;
}

static bool is_binary(struct slice head)
{
    for (size_t i = 0; i < MINIMUM(head.length, 64); i++)
        if ((unsigned char)head.data[i] < ' ' && !text_is_space(head.data[i]) && head.data[i] != '\x1b')
            return true;
    return false;
}

static enum content sniff_object(struct lookahead *view, struct error *error)
{
    struct slice text = slice_between(view->start, view->end);
    struct fields fields;
    struct field_space space = {0};
    salvage_event(view, &fields, &space);
    bool listed = slice_holds(text, "\"traceEvents\"");
    bool event = fields_have(&fields, FIELD_PH) || (!listed && fields_name_memory(&fields));
    field_space_free(&space);
    if (event)
        return CONTENT_LINES;
    if (listed || !slice_holds(text, "\"total_s\""))
        return CONTENT_OBJECT;
    refuse(error, true, "it is a log of timings, which has no traceEvents; `tracepeak time` reads it");
    return CONTENT_TEXT;
}

bool sniff_is_log(struct slice head)
{
    struct error unused;
    enum content content = sniff_content(head, &unused);
    if (slice_holds(head, "\"traceEvents\"") || slice_holds(head, "\"ph\""))
        return false;
    return content == CONTENT_TEXT || (content != CONTENT_REFUSED && slice_holds(head, "Vulkan Timings:"));
}

enum content sniff_content(struct slice head, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        const struct signature *known = &signatures[i];
        if (head.length > known->offset &&
            slice_starts(slice_between(head.data + known->offset, head.data + head.length), known->bytes))
            return refuse(error, !known->holds_trace, known->meaning);
    }
    struct lookahead view = {head.data + text_mark_length(head), head.data + head.length, false, true};
    view.start = lookahead_skip_space(&view, view.start);
    if (view.start == view.end)
        return CONTENT_OBJECT; /* the reader finds what follows, or that it is empty */
    const char *second = lookahead_skip_separators(&view, view.start + 1);
    char next = lookahead_peek(&view, second);
    if (*view.start == '{' && (next == '"' || next == '}' || second == view.end))
        return sniff_object(&view, error);
    if (*view.start == '[' && (next == '{' || next == ']' || second == view.end))
        return CONTENT_ARRAY;
    if (*view.start == '[' && next == '[')
        return refuse(
            error, true,
            "it looks like the output of export_memory_timeline(), which holds no events; " EXPORT_ADVICE);
    if (head.length > 1 && head.data[0] == '\x80' && head.data[1] >= 2 && head.data[1] <= 5)
        return refuse(error, true,
                      "it is a Python pickle, probably a CUDA memory snapshot; open that at "
                      "pytorch.org/memory_viz, or " EXPORT_ADVICE);
    if (head.data[0] == '\n' && is_binary(head))
        return refuse(
            error, true,
            "it looks like a Perfetto protobuf trace; convert it with `traceconv json`, or " EXPORT_ADVICE);
    if (!head.data[0])
        return refuse(error, false,
                      "it starts with zero bytes, as a file does that was never fully written; copy or "
                      "record the trace again");
    if (is_binary(head))
        return refuse(error, true, "it is binary data, not a JSON trace; " EXPORT_ADVICE);
    if (slice_holds(head, "\"traceEvents\""))
        return refuse(error, false,
                      "other text stands before the trace's JSON; remove it, so that the file starts with {");
    refuse(error, true,
           slice_holds(head, "Vulkan Timings:")
               ? "it is a ggml Vulkan log, which has no traceEvents; `tracepeak time` reads it"
               : "it is not a JSON trace with traceEvents; " EXPORT_ADVICE);

    return CONTENT_TEXT;
}
