/* digest.h - reads a trace from memory, and writes down all that came of it, so that readers can be compared.
 */
#ifndef TRACEPEAK_TESTS_UNIT_READ_DIGEST_H
#define TRACEPEAK_TESTS_UNIT_READ_DIGEST_H

#include "read/formats.h"

#define WANT_EVERYTHING (WANT_MEMORY | WANT_BLOCKS | WANT_SPANS | WANT_SHAPES | WANT_HEADER)

/* The caller frees the trace. */
bool digest_load(struct slice text, const struct read_options *options, struct trace *trace,
                 struct error *error);
/* The caller frees the result. */
char *digest_of(struct slice text, struct read_options options);

#endif
