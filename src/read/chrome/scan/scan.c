#include "read/chrome/scan/scan.h"

#include "base/alloc.h"
#include "read/chrome/scan/keys.h"

#include <pthread.h>

struct key_table scan_event_keys, scan_args_keys;
static struct scanner scanners[3];

static bool place_keys(struct key_table *table, enum field first, enum field end)
{
    for (size_t i = 0; i < KEY_SLOTS; i++)
        table->slots[i] = (struct key_slot){.tail = 1, .field = FIELD_NONE};
    for (enum field field = first; field < end; field++) {
        char padded[48] = {0};
        size_t length = strlen(field_keys[field]), quoted = length + 2;
        char *after = padded + sizeof padded;
        after[-1] = *(after - quoted) = '"';
        memcpy(after - 1 - length, field_keys[field], length);
        uint64_t tail = key_tail(after - 1);
        struct key_slot *slot = &table->slots[key_hash(table, tail)];
        if (slot->field != FIELD_NONE)
            return false;
        *slot = (struct key_slot){tail, quoted >= 8 ? UINT64_MAX : UINT64_MAX << 8 * (8 - quoted), field,
                                  (uint32_t)length};
    }
    return true;
}

/* Tries multipliers until every key has a slot of its own. */
static void build_table(struct key_table *table, enum field first, enum field end)
{
    do
        table->multiplier += 0x9e3779b1u;
    while (!place_keys(table, first, end));
}

static void prepare(void)
{
    size_t count = 0;
    build_table(&scan_event_keys, FIELD_NAME, FIELD_BYTES);
    build_table(&scan_args_keys, FIELD_BYTES, FIELD_NONE);
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul"))
        scanners[count++] = (struct scanner){"avx2", scan_avx2};
#elif defined(__aarch64__)
    scanners[count++] = (struct scanner){"neon", scan_neon};
#endif
    scanners[count] = (struct scanner){"portable", scan_portable};
}

struct scan_memo *scan_memo_new(void)
{
    /* The patterns are left untouched, so that a small trace does not pay for their pages. */
    struct scan_memo *memo = alloc_resize(NULL, 1, sizeof *memo);
    memset(memo->slots, 0, sizeof memo->slots);
    memo->used = 0;
    return memo;
}

const struct scanner *scan_available(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    return scanners;
}
