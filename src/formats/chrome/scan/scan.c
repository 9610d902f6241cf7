#include "formats/chrome/scan/scan.h"

#include "formats/chrome/scan/avx2.h"
#include "formats/chrome/scan/keys.h"
#include "formats/chrome/scan/neon.h"
#include "formats/chrome/scan/portable.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_SCANNERS = 8 };

/* The last entry stays empty, and so ends the list. */
static struct scanner scanners[MOST_SCANNERS + 1];
static size_t scanner_count;

static void offer(const char *name, scan_function *scan)
{
    if (scanner_count == MOST_SCANNERS)
        abort();
    scanners[scanner_count] = (struct scanner){.name = name, .scan = scan};
    scanner_count++;
}

static void prepare(void)
{
    keys_prepare();
#ifdef __x86_64__
    if (scan_avx2_is_supported())
        offer("avx2", scan_avx2);
#endif
#ifdef __aarch64__
    offer("neon", scan_neon);
#endif
    offer("portable", scan_portable);
}

const struct scanner *scan_available(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    return scanners;
}
