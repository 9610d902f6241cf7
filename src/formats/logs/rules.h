/* rules.h - the user's rules, which name the categories of phases and the sections of a Vulkan log:
 *
 *     # the first match counts
 *     sample_* = Sampling
 *     *n=1024* = Large products
 *
 * A match tries each rule in turn, so its time follows their number. */
#ifndef TRACEPEAK_FORMATS_LOGS_RULES_H
#define TRACEPEAK_FORMATS_LOGS_RULES_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* Both texts are valid UTF-8, and not empty. */
struct rule {
    char *pattern;
    char *label;
};

/* The list owns its texts, and is empty when zeroed. */
typedef ARRAY(struct rule) rule_list;

/* The place of no rule. It is after that of every rule. */
#define RULE_NONE SIZE_MAX

/* Appends the rules in `text`, and passes over blank lines and those that start with #. Returns false at any
 * other line, and fills `error` with its number but not the file's name. Call rules_free even then. */
bool rules_parse(struct slice text, rule_list *rules, struct error *error);

/* The place of the first rule whose pattern is `name`, or matches all of it as a shell pattern; else
 * RULE_NONE. Case makes no difference. */
size_t rules_match(const rule_list *rules, const char *name);

/* Frees what the list holds. It must be zeroed before it is used again. */
void rules_free(rule_list *rules);

/* Whether that one rule matches the name. */
bool rules_one_matches(const struct rule *rule, const char *name);

#endif
