#include "formats/snapshot/fx_traces.h"

#include "base/decimal.h"
#include "base/text_match.h"

#include <stdlib.h>
#include <string.h>

#define BEFORE_FILE "File \""
#define BEFORE_LINE "\", line "
#define BEFORE_FUNCTION ", in "

/* Returns false if the line is no frame, as the lines of source code between them are not. */
static bool parse_frame(const char *line, struct names *texts, struct call_frame *frame)
{
    line += strspn(line, " ");
    if (!slice_starts(slice_of(line), BEFORE_FILE))
        return false;
    const char *file = line + strlen(BEFORE_FILE);
    const char *file_end = strstr(file, BEFORE_LINE);
    if (!file_end)
        return false;
    const char *number = file_end + strlen(BEFORE_LINE);
    const char *number_end = strstr(number, BEFORE_FUNCTION);
    if (!number_end || !decimal_integer(slice_between(number, number_end), &frame->line))
        return false;
    frame->file = names_add(texts, slice_between(file, file_end));
    frame->function = names_add(texts, text_trim(slice_of(number_end + strlen(BEFORE_FUNCTION))));
    return true;
}

static struct fx_trace parse_trace(struct call_stacks *stacks, struct names *texts, uint32_t text)
{
    struct fx_trace trace = {0};
    /* Adding a name may move the texts. */
    char *copy = alloc_text(names_text(texts, text));
    char *rest = NULL;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        struct call_frame frame = {0};
        if (!parse_frame(line, texts, &frame))
            continue;
        uint32_t number = call_stacks_add_frame(stacks, texts, frame);
        if (number == IGNORED_FRAME)
            continue;
        memmove(&trace.frames[1], &trace.frames[0], sizeof trace.frames - sizeof trace.frames[0]);
        trace.frames[0] = number;
    }
    free(copy);
    return trace;
}

uint32_t fx_traces_add(struct fx_traces *traces, struct call_stacks *stacks, struct names *texts,
                       uint32_t text)
{
    uint32_t place = map_get(&traces->places, text);
    if (place == MAP_NONE) {
        place = (uint32_t)traces->list.count;
        map_put(&traces->places, text, place);
        *ARRAY_PUSH(traces->list) = parse_trace(stacks, texts, text);
    }
    return traces->list.items[place].frames[0] == IGNORED_FRAME ? MAP_NONE : place;
}

void fx_traces_free(struct fx_traces *traces)
{
    free(traces->list.items);
    map_free(&traces->places);
}
