#include "views/memory/blocks.h"

#include "report/top_rows.h"

enum {
    BLOCKS_DEVICE = RUN_COLUMN_COUNT,
    BLOCKS_BYTES,
    BLOCKS_AGE,
    BLOCKS_OPERATOR,
    BLOCKS_SHAPES,
    BLOCKS_OWNER,
    BLOCKS_ADDRESS,
    BLOCKS_COMPLETE,
};

static const struct table_column columns[] = {
    RUN_COLUMNS,
    [BLOCKS_DEVICE] = DEVICE_COLUMN,
    [BLOCKS_BYTES] = {.key = "bytes", .heading = "size", .type = COLUMN_BYTES, .rest = REST_SUM},
    [BLOCKS_AGE] = {.key = "age_ns", .heading = "age", .type = COLUMN_TIME},
    [BLOCKS_OPERATOR] = {.key = "operator", .heading = "operator", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [BLOCKS_SHAPES] = {.key = "shapes", .heading = "input shapes", .type = COLUMN_TEXT},
    [BLOCKS_OWNER] = {.key = "owner", .heading = "owner", .type = COLUMN_TEXT},
    [BLOCKS_ADDRESS] = {.key = "address", .heading = "address", .type = COLUMN_PLAIN},
    [BLOCKS_COMPLETE] = COMPLETE_COLUMN,
};

struct table *blocks_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "blocks", columns, COUNT_OF(columns));
}

static void add_block(struct table *table, struct explained_device device, const struct listed_block *block)
{
    const struct explanation *explanation = device.explanation;
    view_add_run_row(table, device.run, BLOCKS_COMPLETE);
    table_set_text(table, BLOCKS_DEVICE, device.summary->name);
    table_set_integer(table, BLOCKS_BYTES, block->size);
    table_set_integer(table, BLOCKS_AGE,
                      run_result_time(device.run, unknown_difference(explanation->time, block->time)));
    table_set_text(table, BLOCKS_OPERATOR, names_text(&explanation->texts, block->op));
    table_set_text(table, BLOCKS_OWNER, names_text(&explanation->texts, block->owner));
    if (block->shapes != NAME_NONE)
        table_set_text(table, BLOCKS_SHAPES, names_text(&explanation->texts, block->shapes));
    if (explanation->addressed)
        table_set_integer(table, BLOCKS_ADDRESS, (int64_t)block->address);
}

void blocks_view_add(const struct view *view, struct table *table, struct explained_device device)
{
    size_t first_row = table->row_count;
    struct top_rows top = top_rows_begin(table, view_top(view, device.explanation->blocks.count));
    ARRAY_EACH (block, device.explanation->blocks) {
        add_block(table, device, block);
        top_rows_take(&top);
    }
    top_rows_end(&top);

    struct display *display = document_display(view->document, table, first_row);
    display_add(display, BLOCKS_BYTES);
    display_add(display, BLOCKS_AGE);
    display_add(display, BLOCKS_OPERATOR);
    display_add(display, BLOCKS_SHAPES);
    /* By operator, the owner would only repeat that column. */
    if (device.run->explanation.by != BY_OP)
        display_add(display, BLOCKS_OWNER);
}
