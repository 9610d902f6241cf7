/* owners.h - ranked bytes by owner, the rows of `explain`'s table `owners` and of `steps`' table `survivors`.
 */
#ifndef TRACEPEAK_VIEWS_MEMORY_OWNERS_H
#define TRACEPEAK_VIEWS_MEMORY_OWNERS_H

#include "blocks/grouping.h"
#include "blocks/owners.h"
#include "views/memory/explained_device.h"
#include "views/view.h"

/* One device's ranked owners. All is borrowed. */
struct owner_listing {
    const struct run_result *run;
    const char *device;
    const struct owners *owners;
    int64_t whole;                   /* the bytes of which each has a share */
    const struct holdings *holdings; /* for their savings; NULL in `survivors` */
};

/* Each adds that table to the view's document. */
struct table *owners_view_add_table(const struct view *view);
struct table *owners_view_add_survivors_table(const struct view *view);

/* Adds and displays the listing's rows. */
void owners_view_add(const struct view *view, struct table *table, struct owner_listing listing);

/* Likewise those of an explained device. People are spared them where they would repeat its roles. */
void owners_view_add_explained(const struct view *view, struct table *table, struct explained_device device);

/* What an owner is under that grouping, such as "Python frame". */
const char *owners_view_grouping_name(enum grouping by);

#endif
