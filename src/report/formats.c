#include "report/formats.h"

struct format_row {
    writer_function *write;
    bool for_scripts;
    bool one_table;
};

static const struct format_row formats[] = {
    [FORMAT_DEFAULT] = {.write = report_write_text},
    [FORMAT_TEXT] = {.write = report_write_text},
    [FORMAT_MARKDOWN] = {.write = report_write_markdown},
    [FORMAT_CSV] = {.write = report_write_csv, .for_scripts = true, .one_table = true},
    [FORMAT_JSON] = {.write = report_write_json, .for_scripts = true},
    [FORMAT_FOLDED] = {.write = report_write_folded, .for_scripts = true},
};

bool report_is_for_scripts(enum report_format format)
{
    return formats[format].for_scripts;
}

bool report_holds_one_table(enum report_format format)
{
    return formats[format].one_table;
}

void report_write(enum report_format format, const struct document *document,
                  const struct writer_settings *settings, struct buffer *out)
{
    formats[format].write(document, settings, out);
}
