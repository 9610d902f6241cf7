#include "store/spill_file.h"

#include "base/files.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* A packed record opens with four bits for each of its 64-bit words. They say how many bytes follow for that
 * word's difference, lowest first. Whole words are copied, so a buffer needs room for the longest record. */
enum {
    WORDS = sizeof(struct record) / sizeof(uint64_t),
    LENGTHS_BYTES = WORDS / 2,
    LONGEST_PACKED = LENGTHS_BYTES + sizeof(struct record),
    USUAL_PACKED = 16, /* a read asks for this much for each record */
    BUFFER_BYTES = 64 << 10,
};

static uint64_t word_of(const struct record *record, size_t place)
{
    uint64_t word;
    memcpy(&word, (const char *)record + place * sizeof word, sizeof word);
    return word;
}

/* It has no branch, which would often be guessed wrong. It counts the zeros from the other end, since the
 * instruction that every x86-64 has for leading zeros is slow on AMD's. */
static uint32_t bytes_needed(uint64_t number)
{
    uint32_t empty_bytes = (uint32_t)__builtin_ctzll(__builtin_bswap64(number | 1)) / 8;
    return 8 - empty_bytes - (number == 0);
}

/* Returns the end of what it wrote. */
static unsigned char *pack(const struct record *record, const struct record *before, unsigned char *out)
{
    unsigned char *next = out + LENGTHS_BYTES;
    uint32_t lengths = 0;
#pragma GCC unroll 6
    for (size_t i = 0; i < WORDS; i++) {
        /* The sign goes to the lowest bit, so that a small fall is a small number too. */
        uint64_t change = word_of(record, i) - word_of(before, i);
        uint64_t number = (change << 1) ^ -(change >> 63);
        uint32_t length = bytes_needed(number);
        memcpy(next, &number, sizeof number);
        next += length;
        lengths |= length << 4 * i;
    }
    memcpy(out, &lengths, LENGTHS_BYTES);
    return next;
}

/* Returns the end of what it read. */
static const unsigned char *unpack(const unsigned char *in, const struct record *before,
                                   struct record *record)
{
    static const uint64_t masks[16] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX};
    uint32_t lengths;
    memcpy(&lengths, in, sizeof lengths);
    in += LENGTHS_BYTES;
#pragma GCC unroll 6
    for (size_t i = 0; i < WORDS; i++) {
        uint32_t length = lengths >> 4 * i & 15;
        uint64_t number;
        memcpy(&number, in, sizeof number);
        number &= masks[length];
        uint64_t word = word_of(before, i) + ((number >> 1) ^ -(number & 1));
        memcpy((char *)record + i * sizeof word, &word, sizeof word);
        in += length;
    }
    return in;
}

static void note_failure(struct spill_file *file)
{
    if (!atomic_exchange(&file->failed, true))
        files_describe_scratch_failure(&file->failure);
}

uint64_t spill_file_start_run(struct spill_file *file)
{
    file->last = (struct record){0};
    return file->size;
}

void spill_file_append(struct spill_file *file, const struct record *records, size_t count)
{
    if (file->failed)
        return;
    if (!file->is_open) {
        file->descriptor = files_open_scratch(&file->failure);
        if (file->descriptor < 0) {
            file->failed = true;
            return;
        }
        file->is_open = true;
    }
    unsigned char buffer[BUFFER_BYTES];
    const struct record *before = &file->last;
    for (size_t i = 0; i < count;) {
        unsigned char *end = buffer;
        for (; i < count && end <= buffer + BUFFER_BYTES - LONGEST_PACKED; i++) {
            end = pack(&records[i], before, end);
            before = &records[i];
        }
        if (!files_write(file->descriptor, buffer, (size_t)(end - buffer))) {
            note_failure(file);
            return;
        }
        file->size += (size_t)(end - buffer);
    }
    file->last = *before;
}

size_t spill_file_read(struct spill_file *file, struct spill_place *place, size_t count,
                       struct record *records)
{
    if (file->failed)
        return 0;
    /* Each record that starts within `span` bytes is then whole in the buffer. */
    unsigned char buffer[BUFFER_BYTES];
    size_t span = MINIMUM(count * USUAL_PACKED, BUFFER_BYTES - LONGEST_PACKED);
    size_t size = (size_t)MINIMUM(span + LONGEST_PACKED, place->end - place->offset);
    if (!files_read_at(file->descriptor, buffer, size, place->offset)) {
        note_failure(file);
        return 0;
    }
    const struct record *before = &place->last;
    const unsigned char *next = buffer;
    size_t done = 0;
    for (; done < count && next < buffer + span; done++) {
        next = unpack(next, before, &records[done]);
        before = &records[done];
    }
    place->offset += (size_t)(next - buffer);
    place->last = *before;
    return done;
}

void spill_file_close(struct spill_file *file)
{
    if (file->is_open)
        close(file->descriptor);
    *file = (struct spill_file){0};
}
