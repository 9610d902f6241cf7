#include "input/read_buffer.h"

enum { SMALL_READ = 4096 };

void tape_open(struct tape *tape, struct source *source, size_t chunk)
{
    *tape =
        (struct tape){.source = source, .chunk = chunk, .capacity = 2 * chunk, .wanted_until = UINT64_MAX};
    tape->storage = alloc_zeroed(tape->capacity + 2 * (size_t)TAPE_MARGIN, 1);
    tape_seek(tape, 0);
}

void tape_seek(struct tape *tape, uint64_t offset)
{
    tape->next = tape->end = memset(tape->storage + TAPE_MARGIN, 0, TAPE_MARGIN);
    tape->end_offset = offset;
    tape->ended = tape->failed = false;
}

void tape_more(struct tape *tape)
{
    size_t held = tape_held(tape);
    uint64_t left = tape->wanted_until - MINIMUM(tape->wanted_until, tape->end_offset);
    size_t size = (size_t)MINIMUM(tape->chunk, MAXIMUM(left, SMALL_READ));
    size = MAXIMUM(size, held);
    memmove(tape->storage + TAPE_MARGIN, tape->next, held);
    if (held + size > tape->capacity) {
        tape->capacity = held + size;
        tape->storage = alloc_resize(tape->storage, tape->capacity + 2 * (size_t)TAPE_MARGIN, 1);
    }
    char *text = tape->storage + TAPE_MARGIN;
    ssize_t got = source_read(tape->source, tape->end_offset, text + held, size, &tape->failure);
    size_t added = got > 0 ? (size_t)got : 0;
    tape->next = text;
    tape->end = memset(text + held + added, 0, TAPE_MARGIN);
    tape->end_offset += added;
    tape->ended = added < size;
    tape->failed = got < 0;
}

void tape_close(struct tape *tape)
{
    free(tape->storage);
}
