/* opening.h - which JSON value a text starts with, judged by its first two tokens alone. */
#ifndef TRACEPEAK_FORMATS_OPENING_H
#define TRACEPEAK_FORMATS_OPENING_H

#include "base/buffer.h"

enum opening_kind {
    OPENING_BLANK,            /* nothing but white space */
    OPENING_OBJECT,           /* {"a    {}    { and no more */
    OPENING_ARRAY_OF_OBJECTS, /* [{     []    [ and no more */
    OPENING_ARRAY_OF_ARRAYS,  /* [[ */
    OPENING_OTHER,            /* such as the log line "[12:00:01] loading" */
};

struct opening {
    enum opening_kind kind;
    struct slice text; /* the rest of the head, from its first token on */
};

/* `head` is the start of a text. Stray commas between the two tokens are passed over. */
struct opening opening_of(struct slice head);

#endif
