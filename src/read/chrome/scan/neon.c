/* The scanner's primitives for 64-bit Arm. */
#include "read/chrome/scan/scan.h"

#ifdef __aarch64__
#include "read/chrome/scan/shifts.h"

#include <arm_neon.h>

/* Loaded so that vector k holds bytes k, k + 4, ..., which makes the masks cheap to gather. */
struct block {
    uint8x16x4_t bytes;
};

SCAN_INLINE struct block block_load(const char *text)
{
    return (struct block){vld4q_u8((const uint8_t *)text)};
}

SCAN_INLINE uint64_t mask_of(uint8x16x4_t hits)
{
    uint8x16_t four =
        vsriq_n_u8(vsriq_n_u8(hits.val[3], hits.val[2], 1), vsriq_n_u8(hits.val[1], hits.val[0], 1), 2);
    uint8x8_t eight = vshrn_n_u16(vreinterpretq_u16_u8(vsriq_n_u8(four, four, 4)), 4);
    return vget_lane_u64(vreinterpret_u64_u8(eight), 0);
}

SCAN_INLINE uint64_t block_equal(struct block block, char c)
{
    for (int i = 0; i < 4; i++)
        block.bytes.val[i] = vceqq_u8(block.bytes.val[i], vdupq_n_u8((uint8_t)c));
    return mask_of(block.bytes);
}

SCAN_INLINE uint64_t block_between(struct block block, char first, char last)
{
    for (int i = 0; i < 4; i++)
        block.bytes.val[i] = vcleq_u8(vsubq_u8(block.bytes.val[i], vdupq_n_u8((uint8_t)first)),
                                      vdupq_n_u8((uint8_t)(last - first)));
    return mask_of(block.bytes);
}

SCAN_INLINE uint64_t block_spaces(struct block block)
{
    static const uint8_t by_low_half[16] = {' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0};
    for (int i = 0; i < 4; i++) {
        uint8x16_t bytes = block.bytes.val[i];
        block.bytes.val[i] =
            vceqq_u8(vqtbl1q_u8(vld1q_u8(by_low_half), vandq_u8(bytes, vdupq_n_u8(15))), bytes);
    }
    return mask_of(block.bytes);
}

#define VECTOR_BYTES 16
#include "read/chrome/scan/memo.h"

size_t scan_neon(struct slice text, uint32_t wanted, struct fields *fields, struct scan_memo *memo)
{
    return scan_remembering(text, wanted, fields, memo);
}
#endif
