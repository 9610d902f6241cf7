#include "input/small_file.h"

#include "input/read_buffer.h"
#include "input/source.h"

enum { CHUNK_BYTES = 64 << 10, LIMIT_BYTES = 64 << 20 };

static bool hold_everything(struct read_buffer *buffer, struct error *error)
{
    while (!buffer->ended && read_buffer_held(buffer) < LIMIT_BYTES)
        read_buffer_more(buffer);

    if (buffer->failed) {
        *error = buffer->failure;
        return false;
    }
    if (!buffer->ended) {
        error_set(error, "it is larger than 64 MiB");
        error_advise(error, "check that it is the right file");
        return false;
    }
    if (source_is_cut(buffer->source)) {
        error_set(error, "it is cut short");
        error_advise(error, "copy it again");
        return false;
    }
    return true;
}

bool small_file_read(const char *path, struct buffer *text, struct error *error)
{
    struct source *source = source_open(path, &(struct source_options){0}, error);
    if (!source)
        return false;

    struct read_buffer buffer;
    read_buffer_open(&buffer, source, CHUNK_BYTES);
    bool whole = hold_everything(&buffer, error);
    if (whole)
        buffer_append(text, buffer.next, read_buffer_held(&buffer));
    read_buffer_close(&buffer);
    source_close(source);
    return whole;
}
