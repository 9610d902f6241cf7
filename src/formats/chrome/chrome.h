/* chrome.h - the format of Chrome traces, which PyTorch's profiler writes: its row in formats/formats.c.
 *
 *     document.h  walks the text: the header's keys, and the list of events
 *     events/     turns each stretch of that list into a batch of records, on several threads
 *     loader.h    gives the batches to the builder, and settles what only the whole file can show
 *
 * Time is linear in the text. Memory follows the number of threads and of distinct names. */
#ifndef TRACEPEAK_FORMATS_CHROME_CHROME_H
#define TRACEPEAK_FORMATS_CHROME_CHROME_H

#include "base/buffer.h"
#include "base/error.h"
#include "formats/options.h"
#include "input/source.h"
#include "model/builder.h"

#include <stdbool.h>

/* The `probe` and `read` of struct trace_format, where their contracts are. */
bool chrome_probe(struct slice head);
bool chrome_read(struct builder *builder, struct source *source, const struct read_options *options,
                 struct error *error);

#endif
