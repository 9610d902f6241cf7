/* replay.h - the layer that puts bytes back, so that the start of a pipe can be looked at and then read. */
#ifndef TRACEPEAK_INPUT_REPLAY_H
#define TRACEPEAK_INPUT_REPLAY_H

#include "base/buffer.h"
#include "input/stream.h"

/* Gives a copy of `head`, then what is left of `below`, which it takes over. */
struct stream *replay_open(struct stream *below, struct slice head);

#endif
