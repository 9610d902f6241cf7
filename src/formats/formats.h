/* formats.h - reads a trace of any format. A format is one row of the table in formats.c, and is told by the
 * start of the text, never by a file's name. Several threads may each read a trace at once. */
#ifndef TRACEPEAK_FORMATS_FORMATS_H
#define TRACEPEAK_FORMATS_FORMATS_H

#include "base/buffer.h"
#include "base/error.h"
#include "formats/options.h"
#include "input/source.h"
#include "model/builder.h"
#include "model/trace.h"

#include <stdbool.h>

struct trace_format {
    /* Whether a text that starts with `head` (source_head) is for this reader, even if it is damaged. */
    bool (*probe)(struct slice head);

    /* Reads the source from its start, and gives the builder what `options->wants` asks for. It does not
     * call builder_finish. Returns false and fills `error` to refuse the file, or if the source fails.
     * If source_is_cut at the end, it must add damage that loses memory, however whole the text looks. */
    bool (*read)(struct builder *builder, struct source *source, const struct read_options *options,
                 struct error *error);
};

/* The first format whose probe accepts `head`; NULL if there is none. */
const struct trace_format *formats_find(struct slice head);

/* Fills `trace`, which must be empty, from a source that has not been read yet. Returns false and fills
 * `error` if the file is refused or cannot be read. The caller calls trace_free, also after a failure. */
bool formats_read_trace(struct trace *trace, struct source *source, const struct read_options *options,
                        struct error *error);

/* Whether a text that starts with `head` (source_head) is for the reader of logs. If not, it is for
 * formats_read_trace, which also words the refusal of a file that is neither. */
bool sniff_is_log(struct slice head);

#endif
