/* form.h - which of its three forms a Chrome trace has, judged by the start of its text. */
#ifndef TRACEPEAK_FORMATS_CHROME_FORM_H
#define TRACEPEAK_FORMATS_CHROME_FORM_H

#include "base/buffer.h"

enum chrome_form {
    CHROME_OBJECT, /* {"traceEvents": [{"ph": ...}, {"ph": ...}]} */
    CHROME_ARRAY,  /* [{"ph": ...}, {"ph": ...}] */
    CHROME_LINES,  /* {"ph": ...} on each line */
    CHROME_NONE,   /* it is not a Chrome trace */
};

/* `head` is the start of the text. Any other JSON object counts as CHROME_OBJECT, since "traceEvents" may
 * come late; so does a blank head. Only reading it all shows whether those are traces. */
enum chrome_form form_of(struct slice head);

#endif
