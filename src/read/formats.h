/* formats.h - reads a trace of any format. */
#ifndef TRACEPEAK_READ_FORMATS_H
#define TRACEPEAK_READ_FORMATS_H

#include "model/trace.h"

/* The caller calls trace_free, also after a failure. */
bool read_trace(struct trace *trace, struct source *source, const struct read_options *options,
                struct error *error);

#endif
