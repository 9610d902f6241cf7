#include "base/finding.h"

#include "base/error.h"

void findings_add(finding_list *findings, enum severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = alloc_vprintf(format, arguments);
    va_end(arguments);
    *ARRAY_PUSH(*findings) = (struct finding){.severity = severity, .cause = cause};
}

void findings_advise(finding_list *findings, const char *format, ...)
{
    struct finding *last = &ARRAY_LAST(*findings);
    free(last->remedy);

    va_list arguments;
    va_start(arguments, format);
    last->remedy = alloc_vprintf(format, arguments);
    va_end(arguments);
}

static void add_about(finding_list *findings, enum severity severity, const char *subject, const char *cause)
{
    if (subject)
        findings_add(findings, severity, "%s: %s", subject, cause);
    else
        findings_add(findings, severity, "%s", cause);
}

void findings_add_copy(finding_list *findings, const char *subject, const struct finding *finding)
{
    add_about(findings, finding->severity, subject, finding->cause);
    if (finding->remedy)
        findings_advise(findings, "%s", finding->remedy);
}

void findings_add_error(finding_list *findings, enum severity severity, const char *subject,
                        const struct error *error)
{
    add_about(findings, severity, subject, error->cause);
    if (error->remedy[0])
        findings_advise(findings, "%s", error->remedy);
}

bool findings_have(const finding_list *findings, enum severity severity)
{
    ARRAY_EACH (finding, *findings)
        if (finding->severity == severity)
            return true;
    return false;
}

bool findings_include(const finding_list *findings, const char *cause)
{
    ARRAY_EACH (finding, *findings)
        if (strcmp(finding->cause, cause) == 0)
            return true;
    return false;
}

void findings_free(finding_list *findings)
{
    ARRAY_EACH (finding, *findings) {
        free(finding->cause);
        free(finding->remedy);
    }
    free(findings->items);
    *findings = (finding_list){0};
}

void finding_write(const struct finding *finding, struct buffer *out)
{
    buffer_add(out, finding->cause);
    if (finding->remedy)
        buffer_printf(out, "; %s", finding->remedy);
}
