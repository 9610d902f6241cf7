#include "chart/missing_fonts.h"

static enum missing_fonts worst;

void missing_fonts_note(enum missing_fonts missing)
{
    if (missing > worst)
        worst = missing;
}

enum missing_fonts missing_fonts_worst(void)
{
    return worst;
}

void missing_fonts_warn(finding_list *findings)
{
    if (worst == FONTS_MISS_ALL) {
        findings_add(findings, SEVERITY_WARNING, "no font is installed, so the pictures have no text");
        findings_advise(findings, "install one, such as fonts-dejavu-core");
    } else if (worst == FONTS_MISS_SOME) {
        findings_add(findings, SEVERITY_WARNING,
                     "no font has some characters, so the pictures show ? for them");
        findings_advise(findings, "install one that has, such as fonts-noto");
    }
}
