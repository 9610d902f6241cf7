#include "formats/chrome/scan/avx2.h"

#ifdef __x86_64__
#include <immintrin.h>

/* kernel.h needs these three before it is included; see primitives.h. */
#define SCAN_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))
#define SCAN_VECTOR_BYTES 32

struct block {
    __m256i low;  /* bytes 0 to 31 */
    __m256i high; /* bytes 32 to 63 */
};

#include "formats/chrome/scan/kernel.h"

SCAN_INLINE struct block block_load(const char *text)
{
    const __m256i *halves = (const __m256i *)text;
    return (struct block){.low = _mm256_loadu_si256(halves), .high = _mm256_loadu_si256(halves + 1)};
}

/* The mask of the bytes that a comparison has filled with ones. */
SCAN_INLINE uint64_t mask_of(__m256i low_hits, __m256i high_hits)
{
    uint64_t low = (uint32_t)_mm256_movemask_epi8(low_hits);
    uint64_t high = (uint32_t)_mm256_movemask_epi8(high_hits);
    return low | high << 32;
}

SCAN_INLINE uint64_t block_equal(struct block block, char byte)
{
    __m256i sought = _mm256_set1_epi8(byte);
    return mask_of(_mm256_cmpeq_epi8(block.low, sought), _mm256_cmpeq_epi8(block.high, sought));
}

SCAN_INLINE uint64_t block_between(struct block block, char first, char last)
{
    /* AVX2 compares only signed bytes. With `last` moved up to the greatest of them, all bytes above it wrap
     * round, and one comparison finds the range. */
    int distance = INT8_MAX - last;
    __m256i shift = _mm256_set1_epi8((char)distance);
    __m256i below_first = _mm256_set1_epi8((char)(first + distance - 1));
    __m256i low = _mm256_add_epi8(block.low, shift);
    __m256i high = _mm256_add_epi8(block.high, shift);
    return mask_of(_mm256_cmpgt_epi8(low, below_first), _mm256_cmpgt_epi8(high, below_first));
}

SCAN_INLINE uint64_t block_spaces(struct block block)
{
    /* The four spaces differ in their low four bits. Each byte looks up the space that shares those bits with
     * it, and is a space if it finds itself. */
    __m128i by_low_bits = _mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', 0, 0, '\r', 0, 0);
    __m256i table = _mm256_broadcastsi128_si256(by_low_bits);
    __m256i low = _mm256_shuffle_epi8(table, block.low);
    __m256i high = _mm256_shuffle_epi8(table, block.high);
    return mask_of(_mm256_cmpeq_epi8(low, block.low), _mm256_cmpeq_epi8(high, block.high));
}

SCAN_INLINE uint64_t prefix_xor(uint64_t mask)
{
    /* Multiplying by all ones without carries XORs together the mask shifted by 0, 1, ..., 63. */
    __m128i all_ones = _mm_set1_epi8(-1);
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)mask), all_ones, 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

bool scan_avx2_is_supported(void)
{
    /* Every processor with these three has the other two of SCAN_TARGET. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("pclmul");
}

SCAN_TARGET size_t scan_avx2(struct slice text, uint32_t wanted, struct fields *fields,
                             struct scan_memo *memo)
{
    return kernel_scan(text, wanted, fields, memo);
}
#endif
