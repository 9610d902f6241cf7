/* missing_fonts.h - what the pictures of this process could not write for want of fonts. For the one thread
 * that draws. */
#ifndef TRACEPEAK_CHART_MISSING_FONTS_H
#define TRACEPEAK_CHART_MISSING_FONTS_H

#include "base/finding.h"

/* From the least to the worst. */
enum missing_fonts {
    FONTS_MISS_NOTHING,
    FONTS_MISS_SOME, /* characters, which became question marks */
    FONTS_MISS_ALL,  /* so the pictures have no text */
};

/* Keeps it, if it is the worst so far. */
void missing_fonts_note(enum missing_fonts missing);

enum missing_fonts missing_fonts_worst(void);

/* Adds a warning, unless nothing was missing. */
void missing_fonts_warn(finding_list *findings);

#endif
