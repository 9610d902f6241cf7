/* chrome.h - the format of Chrome traces, which PyTorch's profiler writes: its row in formats/formats.c.
 *
 *     document.h  walks the text: the header's keys, and the list of events
 *     ranges.h    shares that list between threads
 *     events.h    turns each range of it into a batch of records
 *     loader.h    gives the batches to the builder, and settles what only the whole file can show
 *
 * Time is linear in the text. Memory follows the number of threads and of distinct names. */
#ifndef TRACEPEAK_FORMATS_CHROME_CHROME_H
#define TRACEPEAK_FORMATS_CHROME_CHROME_H

#include "base/buffer.h"
#include "base/error.h"
#include "formats/chrome/document.h"
#include "formats/options.h"
#include "input/source.h"
#include "model/builder.h"
#include "model/trace.h"
#include "json/writer.h"

#include <stdbool.h>

/* What an export needs of the file, and the model does not. The header's text and the metadata events are
 * kept only if they were wanted, up to about 1 MiB of each. */

/* Writes the events that name the file's processes and threads into an open array. Returns whether there are
 * any. */
bool chrome_write_metadata(const struct trace *trace, struct json_writer *writer);

/* Writes the members of the file's header into an open object, each on a line of its own.
 * A trace of another format has none. */
void chrome_write_header(const struct trace *trace, struct json_writer *writer);

/* Whether the file's events with a "ts" of 0 were left out. False for a trace of another format. */
bool chrome_zero_is_unknown(const struct trace *trace);

/* Reading a trace */

/* The `probe` and `read` of struct trace_format, where their contracts are. */
bool chrome_probe(struct slice head);
bool chrome_read(struct builder *builder, struct source *source, const struct read_options *options,
                 struct error *error);

#endif
