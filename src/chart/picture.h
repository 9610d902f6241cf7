/* picture.h - the format and size of the file that a figure is drawn to. */
#ifndef TRACEPEAK_CHART_PICTURE_H
#define TRACEPEAK_CHART_PICTURE_H

#include <math.h>

enum image_format {
    IMAGE_PNG,
    IMAGE_SVG,
    IMAGE_PDF,
    IMAGE_HTML, /* page/ writes this, and nothing here draws it */
};

enum { POINTS_PER_INCH = 72 };

struct picture {
    enum image_format format;
    double width;  /* inches */
    double height; /* inches; 0 lets the figure choose */
    int dpi;       /* a PNG's pixels to the inch, and how finely the other formats follow the data */
    double scale;  /* of texts, lines and margins; picture_choose_scale sets it */
};

/* A small picture gets smaller type, down to 7 points as in a paper's figures. */
static inline void picture_choose_scale(struct picture *picture)
{
    const double full_width = 10;
    const double full_height = 6;
    const double least = 2.0 / 3;
    double scale = picture->width / full_width;
    if (picture->height > 0)
        scale = fmin(scale, picture->height / full_height);
    picture->scale = fmax(least, fmin(scale, 1));
}

#endif
