/* loader.h - gives the batches of a Chrome trace to the builder, with the trace's numbers in place of each
 * batch's own. Some records wait in stores, since their meaning depends on the rest of the file:
 *
 *     B and E events       their partners may be anywhere
 *     a "ts" of 0          it is a time only if others are small too
 *     samples of counters  they count only if there are no memory events
 *     the first spans      their categories count only once an event shows that the trace is PyTorch's
 */
#ifndef TRACEPEAK_FORMATS_CHROME_LOADER_H
#define TRACEPEAK_FORMATS_CHROME_LOADER_H

#include "base/error.h"
#include "formats/chrome/batch.h"
#include "formats/options.h"
#include "model/builder.h"

#include <stdbool.h>

struct loader;

/* The builder must outlive the loader. The options are those with which the batches are decoded. */
struct loader *loader_new(struct builder *builder, const struct read_options *options);

/* The sink to send the batches to. It fails if there are too many devices, or if a scratch file fails. */
struct batch_sink loader_sink(struct loader *loader);

/* After the last batch, adds the records that waited and the extent of the work. `counts` are those of the
 * whole file. Returns false and fills `error` if a scratch file has failed, or as counters_finish does. */
bool loader_finish(struct loader *loader, const struct event_counts *counts, bool uses_counters,
                   struct error *error);

/* The batches' excerpts, up to about 1 MiB. */
const struct buffer *loader_metadata(const struct loader *loader);

/* Frees the loader, but not its builder. */
void loader_free(struct loader *loader);

#endif
