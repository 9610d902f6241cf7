/* text.h - makes names from files and users safe to show: valid UTF-8, harmless, and of a known width.
 * Each function is linear in its text, and none depends on the locale. Those that take `out` append to it. */
#ifndef TRACEPEAK_BASE_TEXT_H
#define TRACEPEAK_BASE_TEXT_H

#include "base/buffer.h"

#include <stdint.h>

/* Decodes the character that starts `text`, which must not be empty, and returns its length in bytes.
 * Returns 0, with U+FFFD as the character, if the text does not start with valid UTF-8. NUL is valid. */
size_t text_decode(struct slice text, uint32_t *character);

/* Whether the character steers a terminal, breaks a line, reorders text or is forbidden in XML. */
bool text_is_control(uint32_t character);

/* Appends the text as valid UTF-8 without NUL: each other byte becomes one U+FFFD. */
void text_repair(struct buffer *out, struct slice text);

/* Appends the text, repaired, as one line: white space becomes ' ' and other control characters become '?'.
 * With `ascii`, so does each character beyond ASCII. */
void text_printable(struct buffer *out, const char *text, bool ascii);

/* Returns the terminal columns that the text takes: two for East Asian letters and emoji, and none for
 * combining marks. */
size_t text_width(const char *text);

/* Appends the text as valid UTF-8 cut to `width` columns, with "..." in place of its middle, or of a Python
 * frame's first folders. The dots stay even if `width` is below 3. */
void text_shorten(struct buffer *out, const char *text, size_t width);

/* Appends the text as one harmless part of a path: never empty, hidden or like an option, and short enough to
 * take a suffix. */
void text_file_name(struct buffer *out, const char *text);

/* Appends the text as one printable line, escaped for HTML or the value of an attribute. */
void text_markup(struct buffer *out, const char *text);

/* Appends the text as one word for a shell, in quotes if it needs them. */
void text_shell_word(struct buffer *out, const char *text);

/* Appends a path as the address of a link, with all but slashes and plain characters escaped. */
void text_link_address(struct buffer *out, const char *path);

/* Copies the text into the `size` bytes at `out`, as far as it is valid UTF-8 and whole characters fit. */
void text_copy_fitting(char *out, size_t size, const char *text);

#endif
