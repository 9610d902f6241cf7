/* picture.h - the kind and size of a picture. */
#ifndef TRACEPEAK_CHART_PICTURE_H
#define TRACEPEAK_CHART_PICTURE_H

enum image_format { IMAGE_PNG, IMAGE_SVG, IMAGE_PDF };

enum { POINTS_PER_INCH = 72 };

struct picture {
    enum image_format format;
    double width, height; /* inches; a height of 0 lets the chart choose */
    int dpi;
};

#endif
