/* file_extras.h - what a trace keeps of its Chrome file for an export, and the model has no use for.
 * It holds the header's text and the metadata events, each of at most about 1 MiB, and only if they were
 * wanted. */
#ifndef TRACEPEAK_FORMATS_CHROME_FILE_EXTRAS_H
#define TRACEPEAK_FORMATS_CHROME_FILE_EXTRAS_H

#include "formats/chrome/document.h"
#include "model/builder.h"
#include "model/trace.h"
#include "json/writer.h"

#include <stdbool.h>

/* Copies it from a document that has been read and from an excerpt, and hands it to the builder's trace. */
void file_extras_attach(struct builder *builder, const struct chrome_document *document,
                        const struct buffer *metadata);

/* Writes the events that name the file's processes and threads into an open array. Returns whether there are
 * any. */
bool file_extras_write_metadata(const struct trace *trace, struct json_writer *writer);

/* Writes the members of the file's header into an open object, each on a line of its own.
 * A trace of another format has none. */
void file_extras_write_header(const struct trace *trace, struct json_writer *writer);

/* Whether the file's events with a "ts" of 0 were left out. False for a trace of another format. */
bool file_extras_zero_is_unknown(const struct trace *trace);

#endif
