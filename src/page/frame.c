#include "page/frame.h"

#include "base/text.h"
#include "page/assets.h"

void frame_open(struct buffer *out, const char *title, const char *subtitle)
{
    buffer_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                    "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
                    "<link rel=\"icon\" href=\"data:,\">\n<title>");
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
