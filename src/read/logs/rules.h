/* rules.h - lines of `PATTERN = LABEL` that name categories and sections. Empty when zeroed. */
#ifndef TRACEPEAK_READ_LOGS_RULES_H
#define TRACEPEAK_READ_LOGS_RULES_H

#include "base/buffer.h"
#include "base/error.h"

struct rule {
    char *pattern, *label;
};

typedef ARRAY(struct rule) rule_list;

/* Blank lines and lines that start with # are passed over. The error names the line. */
bool rules_parse(struct slice text, rule_list *rules, struct error *error);
/* The place of the first rule that matches, without regard to case; the count of rules if none does. */
size_t rules_match(const rule_list *rules, const char *name);
void rules_free(rule_list *rules);

#endif
