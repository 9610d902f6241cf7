#include "cli/command.h"

#include "base/buffer.h"
#include "base/text_match.h"

const struct command *const command_list[] = {
    &command_record, &command_plot,    &command_summary, &command_explain, &command_fit,
    &command_steps,  &command_compare, &command_time,    &command_export,  NULL,
};

const struct command *command_default(void)
{
    return &command_plot;
}

const struct command *command_find(const char *name)
{
    for (size_t i = 0; command_list[i]; i++)
        if (strcmp(command_list[i]->name, name) == 0)
            return command_list[i];
    return NULL;
}

const struct command *command_nearest(const char *word)
{
    enum { MOST_EDITS = 2, SHORTEST_ABBREVIATION = 3 };
    const struct command *nearest = NULL;
    size_t fewest_edits = MOST_EDITS + 1;
    for (size_t i = 0; command_list[i]; i++) {
        const char *name = command_list[i]->name;
        bool abbreviates = strlen(word) >= SHORTEST_ABBREVIATION && slice_starts(slice_of(name), word);
        size_t edits = abbreviates ? 1 : text_distance(word, name);
        if (edits < fewest_edits) {
            nearest = command_list[i];
            fewest_edits = edits;
        }
    }
    return nearest;
}
