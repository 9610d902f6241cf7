#include "model/damage.h"

void damage_add(struct damage *damage, enum damage_cost cost, const char *cause, const char *consequence)
{
    findings_add(&damage->warnings, SEVERITY_WARNING, "%s", cause);
    findings_advise(&damage->warnings, "%s", consequence);
    if (cost != DAMAGE_SUSPECTED)
        damage->faulty = true;
    if (cost == DAMAGE_LOSES_MEMORY)
        damage->incomplete = true;
}

void damage_free(struct damage *damage)
{
    findings_free(&damage->warnings);
    *damage = (struct damage){0};
}
