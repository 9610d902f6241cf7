#include "report/document.h"

struct table *document_add_table(struct document *document, const char *name,
                                 const struct table_column *columns, size_t column_count)
{
    struct table *table = table_new(name, columns, column_count);
    *ARRAY_PUSH(document->tables) = table;
    return table;
}

struct table *document_add_private_table(struct document *document, const char *name,
                                         const struct table_column *columns, size_t column_count)
{
    struct table *table = table_new(name, columns, column_count);
    *ARRAY_PUSH(document->private_tables) = table;
    return table;
}

const struct table *document_find_table(const table_list *tables, const char *name)
{
    ARRAY_EACH (table, *tables)
        if (strcmp((*table)->name, name) == 0)
            return *table;
    return NULL;
}

bool document_has_rows(const struct document *document)
{
    ARRAY_EACH (table, document->tables)
        if ((*table)->row_count > 0)
            return true;
    return false;
}

static void __attribute__((format(printf, 3, 0)))
add_text(struct document *document, enum part_kind kind, const char *format, va_list arguments)
{
    *ARRAY_PUSH(document->parts) = (struct part){.kind = kind, .text = alloc_vprintf(format, arguments)};
}

void document_heading(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_text(document, PART_HEADING, format, arguments);
    va_end(arguments);
}

void document_sentence(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_text(document, PART_SENTENCE, format, arguments);
    va_end(arguments);
}

void document_detail(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_text(document, PART_DETAIL, format, arguments);
    va_end(arguments);
}

void document_break(struct document *document)
{
    *ARRAY_PUSH(document->parts) = (struct part){.kind = PART_BREAK};
}

void document_picture(struct document *document, const char *path)
{
    *ARRAY_PUSH(document->parts) = (struct part){.kind = PART_PICTURE, .text = alloc_text(path)};
}

void document_lead_with(struct document *document, size_t first)
{
    struct part *parts = document->parts.items;
    for (size_t i = first; i < document->parts.count; i++) {
        struct part moved = parts[i];
        size_t place = document->leading_parts++;
        memmove(&parts[place + 1], &parts[place], (i - place) * sizeof *parts);
        parts[place] = moved;
    }
}

struct display *document_display(struct document *document, const struct table *table, size_t first_row)
{
    struct part *part = ARRAY_PUSH(document->parts);
    *part = (struct part){
        .kind = PART_DISPLAY,
        .display = {.table = table, .first_row = first_row, .end_row = table->row_count},
    };
    return &part->display;
}

void display_add(struct display *display, size_t column)
{
    *ARRAY_PUSH(display->columns) = (struct display_column){.column = column, .mode = DISPLAY_PLAIN};
}

void display_add_optional(struct display *display, size_t column)
{
    *ARRAY_PUSH(display->columns) = (struct display_column){.column = column, .mode = DISPLAY_OPTIONAL};
}

void display_add_with_bar(struct display *display, size_t column)
{
    *ARRAY_PUSH(display->columns) = (struct display_column){.column = column, .mode = DISPLAY_WITH_BAR};
}

const char *display_heading(const struct display *display, size_t column)
{
    if (display->first_heading && column == display->columns.items[0].column)
        return display->first_heading;
    return display->table->columns.items[column].heading;
}

bool display_has_rows(const struct display *display)
{
    return display->first_row < display->end_row;
}

bool display_keeps_line(const struct display *display, struct names *earlier, struct slice line)
{
    if (!display->without_repeats)
        return true;
    if (names_find(earlier, line) != NAME_NONE)
        return false;
    names_add(earlier, line);
    return true;
}

bool display_has_values(const struct display *display, size_t column)
{
    for (size_t row = display->first_row; row < display->end_row; row++)
        if (!table_is_empty(display->table, row, column))
            return true;
    return false;
}

static void free_tables(table_list *tables)
{
    ARRAY_EACH (table, *tables)
        table_free(*table);
    free(tables->items);
}

void document_free(struct document *document)
{
    ARRAY_EACH (part, document->parts) {
        free(part->text);
        free(part->display.columns.items);
    }
    free(document->parts.items);
    free_tables(&document->tables);
    free_tables(&document->private_tables);
    findings_free(&document->findings);
    *document = (struct document){0};
}
