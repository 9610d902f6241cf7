/* The scanner's primitives for x86-64 with AVX2. scan.c checks the processor before it offers them. */
#include "read/chrome/scan/scan.h"

#ifdef __x86_64__
#include <immintrin.h>

#define SCAN_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))
#include "read/chrome/scan/keys.h"

struct block {
    __m256i low, high;
};

SCAN_INLINE struct block block_load(const char *text)
{
    return (struct block){_mm256_loadu_si256((const __m256i *)text),
                          _mm256_loadu_si256((const __m256i *)text + 1)};
}

SCAN_INLINE uint64_t mask_of(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

SCAN_INLINE uint64_t block_equal(struct block block, char c)
{
    __m256i all = _mm256_set1_epi8(c);
    return mask_of(_mm256_cmpeq_epi8(block.low, all), _mm256_cmpeq_epi8(block.high, all));
}

SCAN_INLINE uint64_t block_between(struct block block, char first, char last)
{
    /* Shift the range to the top of the signed bytes, where one comparison finds it. */
    __m256i shift = _mm256_set1_epi8((char)(0x7f - last)),
            floor = _mm256_set1_epi8((char)(0x7f - last + first - 1));
    return mask_of(_mm256_cmpgt_epi8(_mm256_add_epi8(block.low, shift), floor),
                   _mm256_cmpgt_epi8(_mm256_add_epi8(block.high, shift), floor));
}

SCAN_INLINE uint64_t block_spaces(struct block block)
{
    __m256i by_low_half =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0));
    return mask_of(_mm256_cmpeq_epi8(_mm256_shuffle_epi8(by_low_half, block.low), block.low),
                   _mm256_cmpeq_epi8(_mm256_shuffle_epi8(by_low_half, block.high), block.high));
}

SCAN_INLINE uint64_t prefix_xor(uint64_t mask)
{
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)mask), _mm_set1_epi8(-1), 0));
}

#define VECTOR_BYTES 32
#include "read/chrome/scan/memo.h"

SCAN_TARGET size_t scan_avx2(struct slice text, uint32_t wanted, struct fields *fields,
                             struct scan_memo *memo)
{
    return scan_remembering(text, wanted, fields, memo);
}
#endif
