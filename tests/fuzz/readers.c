/* libFuzzer target: whatever the input, each scanner must give what yajl alone gives, at any size of read
 * and range and on several threads. */
#include "unit/read/digest.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const unsigned wants[] = {WANT_EVERYTHING, WANT_MEMORY, WANT_EVERYTHING, WANT_MEMORY | WANT_STEPS};
    struct slice text = {(const char *)data, size};
    struct read_options options = {.wants = wants[size % COUNT_OF(wants)], .threads = 1};
    char *expected = digest_of(text, options);
    for (const struct scanner *scanner = scan_available(); scanner->name; scanner++) {
        options.scan = scanner->scan;
        char *actual = digest_of(text, options);
        /* Of corrupt compressed data, how much is read before the fault shows depends on the size of a read.
         */
        bool both_refuse = strncmp(expected, "refused", 7) == 0 && strncmp(actual, "refused", 7) == 0;
        if (strcmp(expected, actual) != 0 && !both_refuse) {
            fprintf(stderr, "yajl:\n%s\n%s:\n%s\n", expected, scanner->name, actual);
            abort();
        }
        free(actual);
        options.threads = size % 7 ? 1 : 3;
        options.chunk_bytes = 1 + size % 97;
        options.range_bytes = 40 + size % 601;
    }
    free(expected);
    return 0;
}
