#include "input/read_buffer.h"

enum { SMALL_READ = 4096 };

void read_buffer_open(struct read_buffer *tape, struct source *source, size_t chunk)
{
    *tape = (struct read_buffer){
        .source = source, .chunk = chunk, .capacity = 2 * chunk, .wanted_until = UINT64_MAX};
    tape->storage = alloc_zeroed(tape->capacity + 2 * (size_t)READ_BUFFER_MARGIN, 1);
    read_buffer_seek(tape, 0);
}

void read_buffer_seek(struct read_buffer *tape, uint64_t offset)
{
    tape->next = tape->end = memset(tape->storage + READ_BUFFER_MARGIN, 0, READ_BUFFER_MARGIN);
    tape->end_offset = offset;
    tape->ended = tape->failed = false;
}

void read_buffer_more(struct read_buffer *tape)
{
    size_t held = read_buffer_held(tape);
    uint64_t left = tape->wanted_until - MINIMUM(tape->wanted_until, tape->end_offset);
    size_t size = (size_t)MINIMUM(tape->chunk, MAXIMUM(left, SMALL_READ));
    size = MAXIMUM(size, held);
    memmove(tape->storage + READ_BUFFER_MARGIN, tape->next, held);
    if (held + size > tape->capacity) {
        tape->capacity = held + size;
        tape->storage = alloc_resize(tape->storage, tape->capacity + 2 * (size_t)READ_BUFFER_MARGIN, 1);
    }
    char *text = tape->storage + READ_BUFFER_MARGIN;
    ssize_t got = source_read(tape->source, tape->end_offset, text + held, size, &tape->failure);
    size_t added = got > 0 ? (size_t)got : 0;
    tape->next = text;
    tape->end = memset(text + held + added, 0, READ_BUFFER_MARGIN);
    tape->end_offset += added;
    tape->ended = added < size;
    tape->failed = got < 0;
}

void read_buffer_close(struct read_buffer *tape)
{
    free(tape->storage);
}
