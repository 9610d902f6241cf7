/* unsupported.h - names a file that no format reads, and says what to do instead.
 * Each function takes the start of the text (source_head), and looks at nothing else. */
#ifndef TRACEPEAK_FORMATS_UNSUPPORTED_H
#define TRACEPEAK_FORMATS_UNSUPPORTED_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>

/* Whether fixed bytes show it to be an archive, a picture or the like. */
bool unsupported_has_signature(struct slice head);

/* Whether it is a memory snapshot in a form that is not read: JSON, an old pickle, or the viewer's page. */
bool unsupported_is_snapshot(struct slice head);

/* Whether a file that no format has accepted is text that may be a log. */
bool unsupported_may_be_log(struct slice head);

/* Fills `error` with the best guess at what such a file is. The error is marked as foreign unless the file
 * stands for a trace, as an archive does, because a search of a folder must not skip those. */
void unsupported_refuse(struct slice head, struct error *error);

#endif
