/* joined.h - for callers that still give a cause and a remedy as one text, "CAUSE; REMEDY". */
#ifndef TRACEPEAK_BASE_JOINED_H
#define TRACEPEAK_BASE_JOINED_H

#include "base/finding.h"

void error_split(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
void findings_add_joined(finding_list *findings, enum severity severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

struct joined {
    char text[2100];
};

struct joined joined_text(const char *cause, const char *remedy);

static inline bool error_false(void)
{
    return false;
}
#define error_set_joined(...) (error_split(__VA_ARGS__), error_false())
#define error_prefix_failed(...) (error_prefix(__VA_ARGS__), error_false())

#endif
