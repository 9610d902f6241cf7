#include "formats/chrome/scan/memo.h"

#include "base/alloc.h"

#include <string.h>

static void forget_all(struct scan_memo *memo)
{
    memset(memo->buckets, 0, sizeof memo->buckets);
    memset(memo->successors, 0, sizeof memo->successors);
    memo->history = 0;
    memo->successor = memo->successors;
    memo->used = 0;
}

struct scan_memo *scan_memo_new(void)
{
    /* The patterns are not zeroed, so that a small trace does not pay for their pages. */
    struct scan_memo *memo = alloc_resize(NULL, 1, sizeof *memo);
    forget_all(memo);
    return memo;
}

struct memo_pattern *memo_add(struct scan_memo *memo, uint64_t hash, size_t length)
{
    size_t steps = (length + MEMO_TEXT_STEP - 1) / MEMO_TEXT_STEP;
    size_t size = sizeof(struct memo_pattern) + steps * MEMO_TEXT_STEP;
    if (memo->used + size > sizeof memo->patterns)
        forget_all(memo);

    struct memo_bucket *bucket = &memo->buckets[memo_bucket_index(hash)];
    uint32_t tag = memo_tag(hash);
    /* A pattern with the same tag could not be found any more, so it is not worth a slot. */
    if (bucket->newer.tag != tag)
        bucket->older = bucket->newer;
    bucket->newer = (struct memo_slot){.tag = tag, .offset = (uint32_t)memo->used};

    struct memo_pattern *pattern = (struct memo_pattern *)(memo->patterns + memo->used);
    pattern->length = (uint32_t)length;
    memo->used += size;
    memo_follow(memo, pattern);
    return pattern;
}
