#include "report/page.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>

enum {
    PAGE_WIDTH = 100,
    GAP = 2,
    BAR_WIDTH = 16,
    NARROWEST_TEXT = 12,
    WIDEST_MARKDOWN_CELL = 120,
    WIDEST_LINE = 400
};

/* A column as it is shown. */
struct shown {
    size_t column, width;
    bool bar, optional, left;
};

typedef ARRAY(struct shown) shown_list;

static void escape_markdown(struct buffer *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        /* An underscore between letters or digits is not emphasis. */
        bool inside_word = at > text && at[-1] >= '0' && at[-1] != '_' && at[1] >= '0' && at[1] != '_' &&
                           !strchr(":;<=>?@[\\]^`{|}~", at[-1]);
        if (*at == '<' || *at == '>' || *at == '&')
            buffer_add(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else if (strchr("\\`*[]|~$", *at) || (*at == '_' && !inside_word) || (at == text && *at == '#'))
            buffer_printf(out, "\\%c", *at);
        else
            buffer_append(out, at, 1);
    }
}

/* Appends text that is already printable. */
static void put(struct page *page, const char *text, size_t width)
{
    struct buffer cut = {0};
    text_shorten(&cut, text, width);
    if (page->style == PAGE_MARKDOWN)
        escape_markdown(&page->out, buffer_text(&cut));
    else
        buffer_add(&page->out, buffer_text(&cut));
    buffer_free(&cut);
}

static void start_block(struct page *page, bool lines)
{
    if (page->out.length && !(lines && page->in_lines))
        buffer_add(&page->out, "\n");
    page->in_lines = lines;
}

/* Plain text is broken between words, with a hanging indent. */
static void put_wrapped(struct page *page, char *text)
{
    size_t indent = strspn(text, " "), column = 0;
    for (char *word = text, *next; word; word = next) {
        next = strchr(word + (word == text ? indent : 0), ' ');
        if (next)
            *next++ = '\0';
        size_t width = MINIMUM(text_width(word), PAGE_WIDTH - indent - GAP);
        if (column && column + 1 + width > PAGE_WIDTH) {
            buffer_printf(&page->out, "\n%*s", (int)(indent + GAP), "");
            column = indent + GAP;
        } else if (column) {
            buffer_add(&page->out, " ");
            column++;
        }
        put(page, word, width);
        column += width;
    }
}

static void __attribute__((format(printf, 2, 0)))
put_formatted(struct page *page, const char *format, va_list arguments)
{
    struct buffer raw = {0}, clean = {0};
    buffer_vprintf(&raw, format, arguments);
    text_printable(&clean, buffer_text(&raw), page->ascii);
    raw.length = 0;
    text_shorten(&raw, buffer_text(&clean), WIDEST_LINE);
    if (page->style == PAGE_TEXT)
        put_wrapped(page, buffer_text(&raw));
    else
        escape_markdown(&page->out, buffer_text(&raw) + strspn(buffer_text(&raw), " "));
    buffer_free(&raw);
    buffer_free(&clean);
}

void page_heading(struct page *page, const char *format, ...)
{
    if (page->style == PAGE_HIDDEN)
        return;
    bool markdown = page->style == PAGE_MARKDOWN;
    start_block(page, false);
    buffer_add(&page->out, markdown ? "### " : page->colour ? "\x1b[1m" : "");
    va_list arguments;
    va_start(arguments, format);
    put_formatted(page, format, arguments);
    va_end(arguments);
    buffer_add(&page->out, !markdown && page->colour ? "\x1b[0m\n" : "\n");
    page->in_lines = !markdown;
}

void page_line(struct page *page, const char *format, ...)
{
    if (page->style == PAGE_HIDDEN)
        return;
    start_block(page, true);
    if (page->style == PAGE_MARKDOWN)
        buffer_add(&page->out, format[0] == ' ' ? "  - " : "- ");
    va_list arguments;
    va_start(arguments, format);
    put_formatted(page, format, arguments);
    va_end(arguments);
    buffer_add(&page->out, "\n");
}

static void format_spark(const struct page *page, struct buffer *out, const char *digits)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    for (; *digits; digits++)
        if (page->ascii)
            buffer_append(out, &"_.:-=+*#"[*digits - '0'], 1);
        else
            buffer_add(out, blocks[*digits - '0']);
}

static void format_bar(const struct page *page, struct buffer *out, double share)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t length = (size_t)lround(MINIMUM(MAXIMUM(share, 0), 1) * BAR_WIDTH * 8);
    buffer_repeat(out, page->ascii ? "#" : "█", (length + (page->ascii ? 4 : 0)) / 8);
    buffer_add(out, page->ascii ? "" : eighths[length % 8]);
}

static const char *format_cell(const struct page *page, const struct table *table, size_t row,
                               const struct shown *shown, struct buffer *out)
{
    union cell cell = table_cell(table, row, shown->column);
    enum column_type type = table->columns[shown->column].type;
    out->length = 0;
    if (table_is_null(table, row, shown->column))
        return shown->bar ? "" : "-";
    if (shown->bar)
        format_bar(page, out, cell.real);
    else if (type == COLUMN_TEXT)
        text_printable(out, cell.text, page->ascii);
    else if (type == COLUMN_SPARK)
        format_spark(page, out, cell.text);
    else if (type == COLUMN_PLAIN)
        buffer_printf(out, "%" PRId64, cell.integer);
    else if (type == COLUMN_FLAG)
        buffer_add(out, cell.integer ? "yes" : "no");
    else if (type == COLUMN_RATIO || type == COLUMN_REAL)
        buffer_printf(out, "%.2f%s", cell.real, type == COLUMN_RATIO ? "x" : "");
    else
        buffer_add(out, (type == COLUMN_SHARE    ? units_percent(cell.real)
                         : type == COLUMN_COUNT  ? units_count(cell.integer)
                         : type == COLUMN_BYTES  ? units_bytes(cell.integer)
                         : type == COLUMN_CHANGE ? units_change(cell.integer)
                                                 : units_time(cell.integer))
                            .text);
    return buffer_text(out);
}

static const char *format_heading(const struct page *page, const struct table *table,
                                  const struct shown *shown, struct buffer *out)
{
    out->length = 0;
    text_printable(out, shown->bar ? "" : table->columns[shown->column].heading, page->ascii);
    return buffer_text(out);
}

static void show(const struct page *page, const struct table *table, size_t first, struct shown shown,
                 shown_list *list)
{
    struct buffer text = {0};
    enum column_type type = table->columns[shown.column].type;
    bool any = false;
    shown.left = shown.bar || type == COLUMN_TEXT || type == COLUMN_SPARK;
    shown.width = text_width(format_heading(page, table, &shown, &text));
    for (size_t row = first; row < table->row_count; row++) {
        size_t width = text_width(format_cell(page, table, row, &shown, &text));
        shown.width = MAXIMUM(shown.width, width);
        any |= !table_is_null(table, row, shown.column);
    }
    if (any)
        *ARRAY_PUSH(*list) = shown;
    buffer_free(&text);
}

static void choose_columns(const struct page *page, const struct table *table, size_t first, const char *keys,
                           shown_list *list)
{
    for (size_t i = 0; !keys && i < table->column_count; i++)
        show(page, table, first, (struct shown){.column = i}, list);
    for (; keys && *keys; keys += strspn(keys, " ?#")) {
        keys += *keys == '=';
        struct slice key = {keys, strcspn(keys, " ?#")};
        size_t column = 0;
        while (!slice_is(key, table->columns[column].key))
            column++;
        keys += key.length;
        show(page, table, first, (struct shown){.column = column, .optional = *keys == '?'}, list);
        if (*keys == '#' && page->style == PAGE_TEXT)
            show(page, table, first, (struct shown){.column = column, .bar = true}, list);
    }
}

/* Narrows the widest text while it stays readable, then drops optional columns from the right, then
 * narrows further. */
static void fit_columns(const struct table *table, shown_list *list)
{
    enum { COMFORTABLE_TEXT = 36 };
    for (;;) {
        size_t total = 0;
        struct shown *widest = NULL, *optional = NULL;
        ARRAY_EACH (shown, *list) {
            total += shown->width + GAP;
            if (table->columns[shown->column].type == COLUMN_TEXT &&
                (!widest || shown->width > widest->width))
                widest = shown;
            optional = shown->optional ? shown : optional;
        }
        if (total <= PAGE_WIDTH + GAP)
            return;
        if (widest && widest->width > (optional ? COMFORTABLE_TEXT : NARROWEST_TEXT)) {
            widest->width = MINIMUM(widest->width - 1, PAGE_WIDTH);
        } else if (optional) {
            list->count--;
            memmove(optional, optional + 1,
                    (size_t)(list->items + list->count - optional) * sizeof *optional);
        } else {
            return;
        }
    }
}

/* `row` is SIZE_MAX for the headings. */
static void put_row(struct page *page, const struct table *table, const shown_list *list, size_t row)
{
    struct buffer scratch = {0};
    size_t owed = 0; /* spaces are written only when something follows them */
    ARRAY_EACH (shown, *list) {
        const char *text = row == SIZE_MAX ? format_heading(page, table, shown, &scratch)
                                           : format_cell(page, table, row, shown, &scratch);
        if (page->style == PAGE_MARKDOWN) {
            buffer_add(&page->out, shown == list->items ? "| " : " ");
            put(page, text, WIDEST_MARKDOWN_CELL);
            buffer_add(&page->out, " |");
            continue;
        }
        size_t spare = shown->width - MINIMUM(shown->width, text_width(text));
        owed += shown->left ? 0 : spare;
        if (*text) {
            buffer_repeat(&page->out, " ", owed);
            put(page, text, shown->width);
            owed = 0;
        }
        owed += GAP + (shown->left ? spare : 0);
    }
    buffer_free(&scratch);
}

void page_table(struct page *page, const struct table *table, size_t first, const char *keys)
{
    if (page->style == PAGE_HIDDEN || first == table->row_count)
        return;
    bool markdown = page->style == PAGE_MARKDOWN, colour = page->colour && !markdown;
    shown_list list = {0};
    choose_columns(page, table, first, keys, &list);
    if (!markdown)
        fit_columns(table, &list);
    start_block(page, false);
    buffer_add(&page->out, colour ? "\x1b[2m" : "");
    put_row(page, table, &list, SIZE_MAX);
    buffer_add(&page->out, colour ? "\x1b[0m\n" : markdown ? "\n|" : "\n");
    for (size_t i = 0; markdown && i < list.count; i++)
        buffer_printf(&page->out, " %s |%s",
                      list.items[i].left ? "---" : "---:", i + 1 == list.count ? "\n" : "");
    struct names seen = {0};
    for (size_t row = first; row < table->row_count; row++) {
        size_t start = page->out.length;
        uint32_t distinct = names_count(&seen);
        put_row(page, table, &list, row);
        buffer_add(&page->out, "\n");
        if (keys && *keys == '=' &&
            names_add(&seen, (struct slice){page->out.data + start, page->out.length - start}) < distinct)
            page->out.length = start;
    }
    names_free(&seen);
    free(list.items);
}
