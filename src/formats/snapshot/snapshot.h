/* snapshot.h - reads what torch.cuda.memory._dump_snapshot writes: the allocator's segments at the dump, and
 * the history that led there. Its functions are those of a `struct trace_format`.
 *
 *     pickle.h  ->  contents.h  ->  rewind.h  ->  playback.h  ->  the builder
 *     values        flat lists      the start     records       with stack_loader.h and loop_spans.h
 */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_SNAPSHOT_H
#define TRACEPEAK_FORMATS_SNAPSHOT_SNAPSHOT_H

#include "formats/options.h"
#include "input/source.h"
#include "model/builder.h"

/* Accepts any pickle. */
bool snapshot_probe(struct slice head);

/* Whether a pickle that starts with `head` seems to be a snapshot, and not one of other data. */
bool snapshot_is_likely(struct slice head);

bool snapshot_read(struct builder *builder, struct source *source, const struct read_options *options,
                   struct error *error);

#endif
