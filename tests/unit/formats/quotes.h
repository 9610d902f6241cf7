/* quotes.h - lets a test spell JSON with single quotes, which need no escape in C. */
#ifndef TRACEPEAK_TESTS_UNIT_FORMATS_QUOTES_H
#define TRACEPEAK_TESTS_UNIT_FORMATS_QUOTES_H

#include "base/alloc.h"

/* A copy of the text with each ' turned into ". The caller frees it. */
static inline char *quotes_doubled(const char *text)
{
    char *copy = alloc_text(text);
    for (char *at = copy; *at; at++)
        if (*at == '\'')
            *at = '"';
    return copy;
}

#endif
