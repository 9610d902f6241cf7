/* finding.h - what the user should know beside the results. Any layer collects findings; cli prints them.
 *
 *     findings_add(findings, SEVERITY_NOTE, "it has no input shapes");
 *     findings_advise(findings, "record with record_shapes=True to see them");
 */
#ifndef TRACEPEAK_BASE_FINDING_H
#define TRACEPEAK_BASE_FINDING_H

#include "base/alloc.h"
#include "base/buffer.h"

struct error;

enum severity {
    SEVERITY_NOTE,     /* a hint, which --quiet hides */
    SEVERITY_WARNING,  /* it bears on the figures */
    SEVERITY_EXCEEDED, /* a run went over a limit: exit status 1 */
    SEVERITY_ERROR,    /* part of the work could not be done: exit status 2 */
};

struct finding {
    enum severity severity;
    char *cause;
    char *remedy; /* what to do, or what follows for the figures; may be NULL */
};

/* The list owns its texts, and is empty when zeroed. */
typedef ARRAY(struct finding) finding_list;

/* Appends a finding with this cause and no remedy. */
void findings_add(finding_list *findings, enum severity severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Sets the remedy of the last finding. */
void findings_advise(finding_list *findings, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends a copy of `finding`, with "SUBJECT: " before its cause unless `subject` is NULL. */
void findings_add_copy(finding_list *findings, const char *subject, const struct finding *finding);

/* Appends a finding with the cause and the remedy of `error`, and `subject` as in findings_add_copy. */
void findings_add_error(finding_list *findings, enum severity severity, const char *subject,
                        const struct error *error);

/* Whether any finding has exactly this severity. */
bool findings_have(const finding_list *findings, enum severity severity);

/* Whether any finding has exactly this cause. */
bool findings_include(const finding_list *findings, const char *cause);

/* Leaves the list empty. */
void findings_free(finding_list *findings);

/* Appends the finding as the user reads it: "CAUSE; REMEDY". */
void finding_write(const struct finding *finding, struct buffer *out);

#endif
