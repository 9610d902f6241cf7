/* A target for libFuzzer, which `make fuzz` runs. Whatever the input, each scanner must give what yajl alone
 * gives, at any size of read and of range, and on several threads.
 * The options follow from the input's size, so that a saved input always fails in the same way. */
#include "base/alloc.h"
#include "base/buffer.h"
#include "formats/chrome/scan/scan.h"
#include "unit/formats/digest.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The periods are primes, so that the choices vary independently of one another. */
enum {
    THREADS_PERIOD = 7,
    SEVERAL_THREADS = 3,
    CHUNK_PERIOD = 97,
    RANGE_PERIOD = 601,
    SMALLEST_RANGE = 40,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* One thread, and the default sizes. */
static struct read_options plain_options(size_t size)
{
    /* Wanting everything compares the most, so it gets half of the inputs. */
    static const unsigned wants[] = {WANT_EVERYTHING, WANT_MEMORY, WANT_EVERYTHING, WANT_MEMORY | WANT_STEPS};
    return (struct read_options){.wants = wants[size % COUNT_OF(wants)], .threads = 1};
}

/* Reads and ranges so small that they end inside events. */
static struct read_options awkward_options(size_t size)
{
    struct read_options options = plain_options(size);
    options.chunk_bytes = 1 + size % CHUNK_PERIOD;
    options.range_bytes = SMALLEST_RANGE + size % RANGE_PERIOD;
    /* Starting threads is slow, so only some inputs get them. */
    if (size % THREADS_PERIOD == 0)
        options.threads = SEVERAL_THREADS;
    return options;
}

static bool is_refusal(const char *digest)
{
    return slice_starts(slice_of(digest), "refused");
}

static bool digests_agree(const char *expected, const char *actual)
{
    /* Of corrupt compressed data, how much is read before the fault shows depends on the size of a read. */
    if (is_refusal(expected) && is_refusal(actual))
        return true;
    return strcmp(expected, actual) == 0;
}

static void check_scanner(const struct scanner *scanner, struct read_options options, struct slice text,
                          const char *expected)
{
    options.scan = scanner->scan;
    char *actual = digest_of(text, options);
    if (!digests_agree(expected, actual)) {
        fprintf(stderr, "yajl:\n%s\n%s:\n%s\n", expected, scanner->name, actual);
        abort();
    }
    free(actual);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice text = {.data = (const char *)data, .length = size};
    char *expected = digest_of(text, plain_options(size));

    /* The fastest scanner reads as the program would, and the others in small pieces. */
    const struct scanner *fastest = scan_available();
    check_scanner(fastest, plain_options(size), text, expected);
    for (const struct scanner *other = fastest + 1; other->name; other++)
        check_scanner(other, awkward_options(size), text, expected);

    free(expected);
    return 0;
}
