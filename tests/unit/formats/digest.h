/* digest.h - reads a trace from a text in memory, and writes down all that came of it, so that two ways of
 * reading can be compared. The text passes through a scratch file that has no name. */
#ifndef TRACEPEAK_TESTS_UNIT_FORMATS_DIGEST_H
#define TRACEPEAK_TESTS_UNIT_FORMATS_DIGEST_H

#include "base/buffer.h"
#include "base/error.h"
#include "formats/formats.h"
#include "formats/options.h"
#include "input/source.h"
#include "model/trace.h"
#include "model/wants.h"

#include <stdbool.h>

#define WANT_EVERYTHING (WANT_MEMORY | WANT_BLOCKS | WANT_SPANS | WANT_SHAPES | WANT_HEADER | WANT_SEQUENCES)

/* Opens the text as a plain or compressed file, with prefetch if the options have several threads. The caller
 * closes it. Returns NULL and fills `error` as source_open does. */
struct source *digest_open(struct slice text, const struct read_options *options, struct error *error);

/* formats_read_trace for the text. `trace` need not be initialised; the caller frees it, also after a
 * failure. */
bool digest_load(struct slice text, const struct read_options *options, struct trace *trace,
                 struct error *error);

/* The trace's figures, warnings, losses and records, a line for each, or "refused: CAUSE; REMEDY".
 * The caller frees the result. */
char *digest_of(struct slice text, struct read_options options);

#endif
