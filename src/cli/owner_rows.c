#include "cli/owner_rows.h"

static const struct table_column columns[] = {
    RUN_COLUMNS,
    {"device", "device", COLUMN_TEXT},
    {"owner", "owner", COLUMN_TEXT},
    {"bytes", "size", COLUMN_BYTES},
    {"blocks", "blocks", COLUMN_COUNT},
    {"share", "share", COLUMN_SHARE},
    COMPLETE_COLUMN,
};

struct table owner_rows_table(const char *name)
{
    return (struct table)TABLE_OF(name, columns);
}

void owner_rows_present(struct session *session, struct table *table, const struct job *job,
                        const char *device, const struct owners *owners, int64_t whole)
{
    size_t first_row = table->row_count, top = session_top(session, owners->rows.count), longest = 0;
    for (size_t i = 0; i < MINIMUM(top + 1, owners->rows.count); i++) {
        struct short_text name;
        struct owner row = i < top ? owners->rows.items[i] : owners_rest(owners, top, &name);
        longest = MAXIMUM(longest, strlen(row.name));
        TABLE_ADD(table, RUN_CELLS(job), TEXT(device), TEXT(row.name), INTEGER(row.bytes),
                  INTEGER(row.blocks), REAL(unknown_ratio(row.bytes, whole)), COMPLETE_CELL(job));
    }
    /* A frame's file, line and function are worth more than a bar. */
    page_table(&session->page, table, first_row,
               longest > 50 ? "owner bytes blocks share" : "owner bytes blocks share#");
}

const char *owner_rows_grouping(enum grouping by)
{
    static const char *const names[] = {"operator", "outermost operator", "phase",
                                        "module",   "Python frame",       "stack"};
    return names[by];
}
