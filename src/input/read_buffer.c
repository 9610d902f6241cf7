#include "input/read_buffer.h"

#include "base/alloc.h"
#include "base/order.h"

#include <string.h>

enum {
    BOTH_MARGINS = 2 * READ_BUFFER_MARGIN,
    SMALL_READ = 4096, /* enough to finish a usual event that straddles `wanted_until` */
};

static char *start_of_text(const struct read_buffer *buffer)
{
    return buffer->storage + READ_BUFFER_MARGIN;
}

/* Makes the first `length` bytes of the storage the held text. */
static void hold(struct read_buffer *buffer, size_t length)
{
    char *text = start_of_text(buffer);
    memset(text + length, 0, READ_BUFFER_MARGIN);
    buffer->next = text;
    buffer->end = text + length;
}

void read_buffer_open(struct read_buffer *buffer, struct source *source, size_t chunk)
{
    *buffer = (struct read_buffer){
        .wanted_until = UINT64_MAX,
        .source = source,
        .capacity = 2 * chunk,
        .chunk = chunk,
    };
    buffer->storage = alloc_zeroed(buffer->capacity + BOTH_MARGINS, 1);
    read_buffer_seek(buffer, source_start(source));
}

void read_buffer_seek(struct read_buffer *buffer, uint64_t offset)
{
    hold(buffer, 0);
    buffer->end_offset = offset;
    buffer->ended = false;
    buffer->failed = false;
}

static size_t size_of_next_read(const struct read_buffer *buffer)
{
    uint64_t wanted = SMALL_READ;
    if (buffer->wanted_until > buffer->end_offset)
        wanted = MAXIMUM(wanted, buffer->wanted_until - buffer->end_offset);
    size_t size = (size_t)MINIMUM(wanted, buffer->chunk);
    size_t to_double = read_buffer_held(buffer);
    return MAXIMUM(size, to_double);
}

void read_buffer_more(struct read_buffer *buffer)
{
    size_t held = read_buffer_held(buffer);
    size_t size = size_of_next_read(buffer);
    memmove(start_of_text(buffer), buffer->next, held);
    if (held + size > buffer->capacity) {
        buffer->capacity = held + size;
        buffer->storage = alloc_resize(buffer->storage, buffer->capacity + BOTH_MARGINS, 1);
    }

    char *room = start_of_text(buffer) + held;
    ssize_t got = source_read(buffer->source, buffer->end_offset, room, size, &buffer->failure);
    buffer->failed = got < 0;
    size_t added = buffer->failed ? 0 : (size_t)got;
    buffer->ended = added < size;
    buffer->end_offset += added;
    hold(buffer, held + added);
}

void read_buffer_close(struct read_buffer *buffer)
{
    free(buffer->storage);
}
