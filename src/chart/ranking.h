/* ranking.h - ranked times as horizontal bars or as a pie. Everything is borrowed. */
#ifndef TRACEPEAK_CHART_RANKING_H
#define TRACEPEAK_CHART_RANKING_H

#include "chart/style.h"

struct ranked {
    const char *label;
    const char *group; /* starts a new group of bars under this title; may be NULL */
    int64_t time;
    double share;
    uint32_t colour;
};

struct ranking {
    struct heading heading;
    ARRAY(struct ranked) items;
};

/* Both append the picture's file to `bytes`. */
bool ranking_draw_bars(const struct ranking *ranking, struct picture picture, struct buffer *bytes,
                       struct error *error);
bool ranking_draw_pie(const struct ranking *ranking, struct picture picture, struct buffer *bytes,
                      struct error *error);

#endif
