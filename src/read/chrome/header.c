#include "read/chrome/header.h"

#include "base/decimal.h"
#include "read/chrome/excerpt.h"
#include "read/chrome/sax.h"

#include <inttypes.h>

enum { LARGEST_KEPT_TEXT = 1 << 20 };

bool header_knows(struct slice key)
{
    return slice_is(key, "deviceProperties") || slice_is(key, "distributedInfo") ||
           slice_is(key, "baseTimeNanoseconds") || slice_is(key, "tracepeak");
}

static void take_capacities(struct header *header, yajl_val devices)
{
    for (size_t i = 0; YAJL_IS_ARRAY(devices) && i < devices->u.array.len; i++) {
        yajl_val device = devices->u.array.values[i];
        struct capacity capacity;
        if (decimal_integer(sax_text(sax_member(device, "id")), &capacity.id) &&
            decimal_integer(sax_text(sax_member(device, "totalGlobalMem")), &capacity.bytes))
            *ARRAY_PUSH(header->capacities) = capacity;
    }
}

void header_take(struct header *header, struct slice key, struct slice valid, bool keep_text)
{
    bool own = slice_is(key, "tracepeak");
    if (keep_text && !own && header->text.length + valid.length <= LARGEST_KEPT_TEXT) {
        text_json(&header->text, key);
        buffer_add(&header->text, ":");
        excerpt_compact(&header->text, valid);
        buffer_add(&header->text, ",\n");
    }
    yajl_val value = header_knows(key) ? sax_tree(valid) : NULL;
    if (own)
        header->from_incomplete = YAJL_IS_FALSE(sax_member(value, "complete"));
    else if (slice_is(key, "deviceProperties"))
        take_capacities(header, value);
    else if (slice_is(key, "distributedInfo"))
        header->has_rank = decimal_integer(sax_text(sax_member(value, "rank")), &header->rank);
    yajl_tree_free(value);
}

/* The whole number that follows the first `quoted_key` in the text. */
static bool find_number(struct slice text, const char *quoted_key, int64_t *number)
{
    struct lookahead view = {text.data, text.data + text.length, false, true};
    struct slice key;
    const char *at = memmem(text.data, text.length, quoted_key, strlen(quoted_key));
    const char *start = at ? lookahead_key(&view, at, &key) : NULL, *end = start;
    if (!start)
        return false;
    while (lookahead_has(&view, end) && *end != ',' && *end != '}')
        end++;
    bool closed = lookahead_peek(&view, end) == '}' ||
                  lookahead_peek(&view, lookahead_skip_separators(&view, end)) == '"';
    return closed && decimal_integer(text_trim(slice_between(start, end)), number);
}

void header_salvage(struct header *header, struct slice key, struct slice damaged, bool keep_text)
{
    struct buffer rebuilt = {0};
    int64_t number, bytes;
    if (slice_is(key, "distributedInfo") && find_number(damaged, "\"rank\"", &number)) {
        buffer_printf(&rebuilt, "{\"rank\":%" PRId64 "}", number);
    } else if (slice_is(key, "deviceProperties")) {
        const char *end = damaged.data + damaged.length;
        for (const char *at = damaged.data, *close; (close = memchr(at, '}', (size_t)(end - at)));
             at = close + 1) {
            struct slice device = slice_between(at, close + 1);
            if (find_number(device, "\"id\"", &number) && find_number(device, "\"totalGlobalMem\"", &bytes))
                buffer_printf(&rebuilt, "%s{\"id\":%" PRId64 ",\"totalGlobalMem\":%" PRId64 "}",
                              rebuilt.length ? "," : "[", number, bytes);
        }
        buffer_add(&rebuilt, rebuilt.length ? "]" : "");
    }
    if (rebuilt.length)
        header_take(header, key, buffer_slice(&rebuilt), keep_text);
    buffer_free(&rebuilt);
}

int64_t header_capacity(const struct header *header, int64_t id)
{
    ARRAY_EACH (capacity, header->capacities)
        if (capacity->id == id && capacity->bytes > 0)
            return capacity->bytes;
    return UNKNOWN;
}

void header_free(struct header *header)
{
    free(header->capacities.items);
    buffer_free(&header->text);
}
