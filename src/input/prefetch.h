/* prefetch.h - the layer that reads up to 2 MiB ahead, so that one thread decompresses while another scans.
 */
#ifndef TRACEPEAK_INPUT_PREFETCH_H
#define TRACEPEAK_INPUT_PREFETCH_H

#include "input/stream.h"

/* Takes over `below`, which only a new thread reads from now on. Returns `below` itself if the system gives
 * no thread. A failure of `below` is reported when the reader gets that far. */
struct stream *prefetch_open(struct stream *below);

#endif
