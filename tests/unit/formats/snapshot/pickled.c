#include "unit/formats/snapshot/pickled.h"

#include "unit/suite.h"

#include "unit/formats/digest.h"

#include <ctype.h>
#include <stdlib.h>

static void write_number(struct buffer *out, uint64_t number, size_t length)
{
    for (size_t i = 0; i < length; i++)
        buffer_add_byte(out, (char)(number >> (8 * i)));
}

static void write_text(struct buffer *out, struct slice text)
{
    buffer_add(out, "X");
    write_number(out, text.length, 4);
    buffer_add_slice(out, text);
}

/* These three return what follows the token. */

static const char *write_integer(struct buffer *out, const char *token)
{
    char *end;
    int64_t number = strtoll(token, &end, 10);
    if (*end == 'K' || *end == 'M') {
        number *= *end == 'K' ? KIB : MIB;
        end++;
    }
    buffer_add(out, "\x8a\x08");
    write_number(out, (uint64_t)number, 8);
    return end;
}

static const char *write_memo(struct buffer *out, const char *token)
{
    char *end;
    buffer_add(out, *token == '=' ? "r" : "j");
    write_number(out, strtoull(token + 1, &end, 10), 4);
    return end;
}

static const char *write_token(struct buffer *out, const char *token)
{
    static const char *const opcodes[128] = {
        ['{'] = "}(", ['}'] = "u", ['['] = "](", [']'] = "e", ['|'] = "e(",
        ['+'] = "(",  [' '] = "",  [','] = "",   [':'] = "",
    };
    const char *spelling = opcodes[(unsigned char)*token];
    if (spelling) {
        buffer_add(out, spelling);
        return token + 1;
    }
    if (isdigit((unsigned char)*token) || *token == '-')
        return write_integer(out, token);
    if (*token == '=' || *token == '@')
        return write_memo(out, token);
    if (*token == '\'') {
        struct slice quoted = {.data = token + 1, .length = strcspn(token + 1, "'")};
        write_text(out, quoted);
        return quoted.data + quoted.length + 1;
    }
    struct slice word = {.data = token, .length = strcspn(token, "{}[]| ,:")};
    write_text(out, word);
    return token + word.length;
}

void pickled_write(struct buffer *out, const char *literal)
{
    buffer_add(out, "\x80\x04");
    while (*literal)
        literal = write_token(out, literal);
    buffer_add(out, ".");
}

void pickled_load(const char *literal, struct trace *trace)
{
    struct buffer bytes = {0};
    pickled_write(&bytes, literal);
    struct read_options options = {.wants = WANT_EVERYTHING | WANT_LAYOUT, .threads = 1};
    struct error error = {0};
    bool is_read = digest_load(buffer_slice(&bytes), &options, trace, &error);
    buffer_free(&bytes);
    if (!is_read)
        fail_msg("it was refused: %s", error.cause);
}

void pickled_assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("expected '%s' in '%s'", part, text);
}
