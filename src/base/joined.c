#include "base/error.h"

#include <stdio.h>
#include <string.h>

static const char *cut_remedy(char *text)
{
    char *separator = strstr(text, "; ");
    if (!separator)
        return NULL;
    *separator = '\0';
    return separator + 2;
}

void error_split(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = alloc_vprintf(format, arguments);
    va_end(arguments);
    const char *remedy = cut_remedy(text);
    error_set(error, "%s", text);
    if (remedy)
        error_advise(error, "%s", remedy);
    free(text);
}

void findings_add_joined(finding_list *findings, enum severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = alloc_vprintf(format, arguments);
    va_end(arguments);
    const char *remedy = cut_remedy(text);
    findings_add(findings, severity, "%s", text);
    if (remedy)
        findings_advise(findings, "%s", remedy);
    free(text);
}

struct joined joined_text(const char *cause, const char *remedy)
{
    struct joined joined;
    bool advises = remedy && *remedy;
    snprintf(joined.text, sizeof joined.text, "%s%s%s", cause, advises ? "; " : "", advises ? remedy : "");
    return joined;
}
