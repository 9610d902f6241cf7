/* picture.h - the format and size of the file that a figure is drawn to. */
#ifndef TRACEPEAK_CHART_PICTURE_H
#define TRACEPEAK_CHART_PICTURE_H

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
};

#endif
