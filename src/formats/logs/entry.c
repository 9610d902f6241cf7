#include "formats/logs/entry.h"

#include "base/decimal.h"
#include "base/text.h"

#include <stdlib.h>

bool log_entry_parse_time(struct slice number, int scale, int64_t *time)
{
    if (!decimal_scaled(number, scale, time))
        return false;
    return *time >= 0 && *time <= LOG_LONGEST_TIME;
}

void log_entry_add_row(struct log_entry *entry, struct slice name, int64_t count, int64_t total)
{
    struct buffer repaired = {0};
    text_repair(&repaired, name);
    uint32_t number = names_add(&entry->names, buffer_slice(&repaired));
    buffer_free(&repaired);
    *ARRAY_PUSH(entry->rows) = (struct log_row){.name = number, .count = count, .total = total};
}

void log_entry_clear(struct log_entry *entry)
{
    entry->rows.count = 0;
    entry->details.length = 0;
    names_clear(&entry->names);
}

void log_entry_free(struct log_entry *entry)
{
    free(entry->rows.items);
    names_free(&entry->names);
    buffer_free(&entry->details);
}
