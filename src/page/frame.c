#include "page/frame.h"

#include "base/text.h"
#include "page/assets.h"

#include <stdio.h>
#include <string.h>

/* frame_is_in_file knows a page by this text. If it changes, earlier pages count as the user's own files. */
static const char opening[] = "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                              "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
                              "<link rel=\"icon\" href=\"data:,\">\n<title>";

bool frame_is_in_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char start[sizeof opening] = {0};
    size_t length = fread(start, 1, strlen(opening), file);
    fclose(file);
    return length == strlen(opening) && strcmp(start, opening) == 0;
}

void frame_open(struct buffer *out, const char *title, const char *subtitle)
{
    buffer_add(out, opening);
    text_markup(out, title);
    buffer_printf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<header>\n<h1>",
                  (const char *)assets_style);
    text_markup(out, title);
    buffer_add(out, "</h1>\n");
    if (subtitle) {
        buffer_add(out, "<p class=\"muted\">");
        text_markup(out, subtitle);
        buffer_add(out, "</p>\n");
    }
    buffer_add(out, "</header>\n");
}

void frame_close(struct buffer *out)
{
    buffer_add(out, "</body>\n</html>\n");
}
