#include "input/small_file.h"

#include "base/text.h"
#include "input/read_buffer.h"

enum { CHUNK_BYTES = 1 << 16, LARGEST = 64 << 20 };

bool small_file_read(const char *path, struct buffer *text, struct error *error)
{
    struct source *source = source_open(path, &(struct source_options){0}, error);
    if (!source)
        return false;
    struct read_buffer tape;
    read_buffer_open(&tape, source, CHUNK_BYTES);
    while (!tape.ended && read_buffer_held(&tape) < LARGEST)
        read_buffer_more(&tape);
    bool ok = !tape.failed && tape.ended && !source_is_cut(source);
    if (tape.failed)
        *error = tape.failure;
    else if (!ok)
        error_set_joined(error, tape.ended ? "it is cut short; copy it again"
                                           : "it is larger than 64 MiB; check that it is the right file");
    tape.next += text_mark_length(slice_between(tape.next, tape.end));
    buffer_append(text, tape.next, ok ? read_buffer_held(&tape) : 0);
    read_buffer_close(&tape);
    source_close(source);
    return ok;
}
