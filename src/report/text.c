#include "report/text.h"

#include "base/text.h"
#include "report/cells.h"
#include "report/text_table.h"

enum { DETAIL_INDENT = 2, HANGING_INDENT = 2 };

#define START_BOLD "\x1b[1m"
#define END_BOLD "\x1b[0m"

/* Breaks a printable line between words. `line` is cut up in the process. */
static void write_wrapped(char *line, struct buffer *out)
{
    size_t indent = strspn(line, " ");
    size_t margin = indent + HANGING_INDENT;
    size_t column = 0;
    /* The indent counts as part of the first word. */
    char *word = line;
    char *space = strchr(line + indent, ' ');
    for (;;) {
        if (space)
            *space = '\0';
        size_t width = MINIMUM(text_width(word), TEXT_WIDTH - margin);
        if (column > 0 && column + 1 + width > TEXT_WIDTH) {
            buffer_add(out, "\n");
            buffer_repeat(out, " ", margin);
            column = margin;
        } else if (column > 0) {
            buffer_add(out, " ");
            column++;
        }
        text_shorten(out, word, width);
        column += width;
        if (!space)
            return;
        word = space + 1;
        space = strchr(word, ' ');
    }
}

static void write_line(const char *text, int indent, const struct writer_settings *settings,
                       struct buffer *out)
{
    char *indented = alloc_printf("%*s%s", indent, "", text);
    struct buffer line = {0};
    cells_write_sentence(indented, settings->ascii, &line);
    write_wrapped(buffer_text(&line), out);
    buffer_free(&line);
    free(indented);
}

static void write_heading(const char *text, const struct writer_settings *settings, struct buffer *out)
{
    if (settings->colour)
        buffer_add(out, START_BOLD);
    write_line(text, 0, settings, out);
    if (settings->colour)
        buffer_add(out, END_BOLD);
    buffer_add(out, "\n");
}

static void leave_blank_line(struct buffer *out)
{
    if (out->length > 0)
        buffer_add(out, "\n");
}

void report_write_text(const struct document *document, const struct writer_settings *settings,
                       struct buffer *out)
{
    /* Whether a sentence would go on directly under what was written last. */
    bool in_paragraph = false;
    ARRAY_EACH (part, document->parts) {
        switch (part->kind) {
        case PART_HEADING:
            leave_blank_line(out);
            write_heading(part->text, settings, out);
            in_paragraph = true;
            break;
        case PART_SENTENCE:
        case PART_DETAIL:
            if (!in_paragraph)
                leave_blank_line(out);
            write_line(part->text, part->kind == PART_DETAIL ? DETAIL_INDENT : 0, settings, out);
            buffer_add(out, "\n");
            in_paragraph = true;
            break;
        case PART_BREAK:
        case PART_PICTURE:
            in_paragraph = false;
            break;
        case PART_DISPLAY:
            if (!display_has_rows(&part->display))
                break;
            leave_blank_line(out);
            text_table_write(&part->display, settings, out);
            in_paragraph = false;
            break;
        }
    }
}
