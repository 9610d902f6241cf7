/* privacy.h - takes users' and machines' names out of what is made to be shared: exports, saved summaries and
 * pages. The text may be JSON or HTML, and stays valid. Each function is linear in the text. */
#ifndef TRACEPEAK_BASE_PRIVACY_H
#define TRACEPEAK_BASE_PRIVACY_H

#include "base/buffer.h"
#include "base/names.h"

/* Puts "~" in place of each home folder: this user's, and any other under /home or Users. No NUL may be in
 * the text. */
void privacy_hide_homes(struct buffer *text);

/* Appends the alias of a machine, such as "host-3fa2c1d0", which still tells two machines apart. A name that
 * gives nothing away, such as an alias or "localhost", is its own alias. `host` is part of a string. */
void privacy_write_host(struct buffer *out, struct slice host);

/* Whether `stored` is the name, or the name with an alias in place of the machine that it starts with. */
bool privacy_stands_for(const char *stored, const char *name);

/* Puts the alias in place of each of the `hosts` that starts a name of the form HOST_PID. */
void privacy_hide_workers(struct buffer *text, const struct names *hosts);

/* Puts the alias wherever `host`, with or without its domain, is a word of its own in JSON. Keys and very
 * short names stay as they are. */
void privacy_hide_host(struct buffer *text, const char *host);

#endif
