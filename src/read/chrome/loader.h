/* loader.h - gives the batches of a Chrome trace to the builder, with the trace's numbers in place of each
 * batch's own. Two kinds of record wait in stores until the whole file has been read: B and E events, whose
 * partners may be anywhere, and those with a "ts" of 0, whose meaning depends on all other times. */
#ifndef TRACEPEAK_READ_CHROME_LOADER_H
#define TRACEPEAK_READ_CHROME_LOADER_H

#include "base/error.h"
#include "model/builder.h"
#include "read/chrome/events/batch.h"
#include "read/chrome/events/counts.h"

#include <stdbool.h>

struct loader;

/* The builder must outlive the loader. `wants` are those with which the batches are decoded. */
struct loader *loader_new(struct builder *builder, unsigned wants);

/* Where to send the batches. It fails if there are too many devices, or if a scratch file does. */
struct batch_sink loader_sink(struct loader *loader);

/* After the last batch, adds the records that waited and the extent of the work. `counts` are those of the
 * whole file. Returns false and fills `error` if a scratch file has failed. */
bool loader_finish(struct loader *loader, const struct event_counts *counts, struct error *error);

/* Leaves the builder alone. */
void loader_free(struct loader *loader);

#endif
