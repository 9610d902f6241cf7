#include "formats/chrome/form.h"

#include "formats/chrome/fields.h"
#include "formats/chrome/salvage.h"
#include "formats/opening.h"
#include "json/lookahead.h"

#include <stdbool.h>

/* Whether the object that starts the text is itself an event, as in JSON Lines. */
static bool starts_with_event(struct slice text)
{
    /* The salvager gives the fields of an object that is damaged, or that runs past the head. */
    struct lookahead ahead = lookahead_of_whole(text);
    struct field_space space = {0};
    struct fields fields;
    salvage_event(&ahead, &fields, &space);
    bool has_type = fields_have(&fields, FIELD_PH);
    bool names_memory = fields_name_memory(&fields);
    field_space_free(&space);

    if (has_type)
        return true;
    /* A memory event needs no type, but a name alone proves little in a text that has a list of events. */
    return names_memory && !slice_holds(text, "\"traceEvents\"");
}

static enum chrome_form form_of_object(struct slice text)
{
    if (starts_with_event(text))
        return CHROME_LINES;
    /* A log of timings: {"kind": "warm", "total_s": 1.5, "phases": [...]} */
    if (slice_holds(text, "\"total_s\"") && !slice_holds(text, "\"traceEvents\""))
        return CHROME_NONE;
    return CHROME_OBJECT;
}

enum chrome_form form_of(struct slice head)
{
    struct opening opening = opening_of(head);
    switch (opening.kind) {
    case OPENING_BLANK:
        return CHROME_OBJECT;
    case OPENING_OBJECT:
        return form_of_object(opening.text);
    case OPENING_ARRAY_OF_OBJECTS:
        return CHROME_ARRAY;
    default:
        return CHROME_NONE;
    }
}
