#include "formats/chrome/scan/neon.h"

#ifdef __aarch64__
#include "formats/chrome/scan/shifts.h"

#include <arm_neon.h>

/* kernel.h needs these three before it is included; see primitives.h. */
#define SCAN_TARGET
#define SCAN_VECTOR_BYTES 16

/* Dealt out to four vectors: lane j of vector k holds byte 4 j + k. That makes a mask cheap to gather. */
struct block {
    uint8x16x4_t bytes;
};

#include "formats/chrome/scan/kernel.h"

enum { BLOCK_VECTORS = BLOCK_BYTES / SCAN_VECTOR_BYTES };

SCAN_INLINE struct block block_load(const char *text)
{
    return (struct block){.bytes = vld4q_u8((const uint8_t *)text)};
}

/* The mask of the bytes that a comparison has filled with ones. NEON has no one instruction for that. */
SCAN_INLINE uint64_t mask_of(uint8x16x4_t hits)
{
    /* "Shift right and insert" stacks the answers for four neighbouring bytes in the top half of a lane. */
    uint8x16_t first_two = vsriq_n_u8(hits.val[1], hits.val[0], 1);
    uint8x16_t last_two = vsriq_n_u8(hits.val[3], hits.val[2], 1);
    uint8x16_t all_four = vsriq_n_u8(last_two, first_two, 2);
    /* With a copy in each lane's bottom half, the middle eight bits of two lanes are one byte of the mask. */
    uint8x16_t doubled = vsriq_n_u8(all_four, all_four, 4);
    uint8x8_t mask = vshrn_n_u16(vreinterpretq_u16_u8(doubled), 4);
    return vget_lane_u64(vreinterpret_u64_u8(mask), 0);
}

SCAN_INLINE uint64_t block_equal(struct block block, char byte)
{
    uint8x16_t sought = vdupq_n_u8((uint8_t)byte);
    uint8x16x4_t hits;
    for (int i = 0; i < BLOCK_VECTORS; i++)
        hits.val[i] = vceqq_u8(block.bytes.val[i], sought);
    return mask_of(hits);
}

SCAN_INLINE uint64_t block_between(struct block block, char first, char last)
{
    /* With `first` moved down to 0, all bytes below it wrap round, and one comparison finds the range. */
    uint8x16_t shift = vdupq_n_u8((uint8_t)first);
    uint8x16_t width = vdupq_n_u8((uint8_t)(last - first));
    uint8x16x4_t hits;
    for (int i = 0; i < BLOCK_VECTORS; i++)
        hits.val[i] = vcleq_u8(vsubq_u8(block.bytes.val[i], shift), width);
    return mask_of(hits);
}

SCAN_INLINE uint64_t block_spaces(struct block block)
{
    /* The four spaces differ in their low four bits. Each byte looks up the space that shares those bits with
     * it, and is a space if it finds itself. */
    static const uint8_t by_low_bits[16] = {' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0};
    uint8x16_t table = vld1q_u8(by_low_bits);
    uint8x16x4_t hits;
    for (int i = 0; i < BLOCK_VECTORS; i++) {
        uint8x16_t bytes = block.bytes.val[i];
        uint8x16_t low_bits = vandq_u8(bytes, vdupq_n_u8(0x0f));
        hits.val[i] = vceqq_u8(vqtbl1q_u8(table, low_bits), bytes);
    }
    return mask_of(hits);
}

SCAN_INLINE uint64_t prefix_xor(uint64_t mask)
{
    return shifts_prefix_xor(mask);
}

SCAN_TARGET size_t scan_neon(struct slice text, uint32_t wanted, struct fields *fields,
                             struct scan_memo *memo)
{
    return kernel_scan(text, wanted, fields, memo);
}
#endif
