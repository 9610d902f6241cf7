#include "input/small_file.h"

#include "base/text.h"
#include "input/read_buffer.h"

enum { CHUNK_BYTES = 1 << 16, LARGEST = 64 << 20 };

bool small_file_read(const char *path, struct buffer *text, struct error *error)
{
    struct source *source = source_open(path, &(struct source_options){0}, error);
    if (!source)
        return false;
    struct tape tape;
    tape_open(&tape, source, CHUNK_BYTES);
    while (!tape.ended && tape_held(&tape) < LARGEST)
        tape_more(&tape);
    bool ok = !tape.failed && tape.ended && !source_is_cut(source);
    if (tape.failed)
        *error = tape.failure;
    else if (!ok)
        error_format(error, tape.ended ? "it is cut short; copy it again"
                                       : "it is larger than 64 MiB; check that it is the right file");
    tape.next += text_mark_length(slice_between(tape.next, tape.end));
    buffer_append(text, tape.next, ok ? tape_held(&tape) : 0);
    tape_close(&tape);
    source_close(source);
    return ok;
}
