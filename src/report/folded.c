#include "report/folded.h"

#include "base/text.h"
#include "report/formats.h"

#include <inttypes.h>

static const char table_name[] = "folded";

struct table *folded_add_table(struct document *document)
{
    static const struct table_column columns[] = {
        [FOLDED_STACK] = {.heading = "stack", .type = COLUMN_TEXT},
        [FOLDED_BYTES] = {.heading = "size", .type = COLUMN_BYTES},
    };
    return document_add_private_table(document, table_name, columns, COUNT_OF(columns));
}

void report_write_folded(const struct document *document, const struct writer_settings *settings,
                         struct buffer *out)
{
    (void)settings;
    const bool ascii = false; /* scripts get UTF-8 in every locale */
    const struct table *table = document_find_table(&document->private_tables, table_name);
    for (size_t row = 0; row < table->row_count; row++) {
        text_printable(out, table_text(table, row, FOLDED_STACK), ascii);
        buffer_printf(out, " %" PRId64 "\n", table_integer(table, row, FOLDED_BYTES));
    }
}
