#include "model/damage.h"

#include <string.h>

void damage_add(struct damage *damage, enum damage_cost cost, const char *cause, const char *consequence)
{
    findings_add(&damage->warnings, SEVERITY_WARNING, "%s", cause);
    findings_advise(&damage->warnings, "%s", consequence);
    if (cost != DAMAGE_SUSPECTED)
        damage->faulty = true;
    if (cost == DAMAGE_LOSES_MEMORY)
        damage->incomplete = true;
}

void damage_add_all(struct damage *damage, const char *subject, const struct damage *other)
{
    ARRAY_EACH (warning, other->warnings)
        findings_add_copy(&damage->warnings, subject, warning);
    damage->faulty = damage->faulty || other->faulty;
    damage->incomplete = damage->incomplete || other->incomplete;
    damage->beyond_totals = damage->beyond_totals || other->beyond_totals;
}

void damage_confirm_no_loss(struct damage *damage)
{
    ARRAY_EACH (warning, damage->warnings) {
        if (!warning->remedy || strcmp(warning->remedy, DAMAGE_REST_WAS_READ) != 0)
            continue;
        free(warning->remedy);
        warning->remedy = alloc_text("by the totals, no memory event was lost");
    }
}

void damage_free(struct damage *damage)
{
    free(damage->doubts.items);
    findings_free(&damage->warnings);
    *damage = (struct damage){0};
}
