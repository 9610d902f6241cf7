#include "json/writer.h"

#include "base/alloc.h"
#include "base/text.h"

#include <yajl/yajl_gen.h>

struct json_writer {
    yajl_gen generator;
    struct buffer *out;
    enum json_spacing spacing;
    struct buffer scratch; /* the string or number that is being written */
    struct buffer space;   /* what is to stand before the next token */
    bool screening;        /* the token that is being written may hold a harmful character */
    bool before_token;     /* the current call has printed no more than a separator so far */
};

/* JSON allows these in a string, but they would steer a terminal, or end a page's script early. */
static bool is_harmful(uint32_t character, struct slice rest)
{
    if (character == '<')
        return slice_starts(rest, "</") || slice_starts(rest, "<!--");
    /* An escape of four digits reaches no further. */
    return character <= 0xffff && text_is_control(character);
}

static bool is_plain_byte(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '<';
}

/* Nearly all text is plain, and then needs neither repair nor screening. */
static bool is_plain(struct slice text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!is_plain_byte(text.data[i]))
            return false;
    return true;
}

/* `text` is valid UTF-8, and yajl has escaped what JSON requires. */
static void append_harmless(struct buffer *out, struct slice text)
{
    size_t copied = 0;
    size_t at = 0;
    while (at < text.length) {
        if (is_plain_byte(text.data[at])) {
            at++;
            continue;
        }
        struct slice rest = {.data = text.data + at, .length = text.length - at};
        uint32_t character;
        size_t length = text_decode(rest, &character);
        if (is_harmful(character, rest)) {
            buffer_append(out, text.data + copied, at - copied);
            buffer_printf(out, "\\u%04x", character);
            copied = at + length;
        }
        at += MAXIMUM(length, 1);
    }
    buffer_append(out, text.data + copied, text.length - copied);
}

static bool is_separator(const char *data, size_t length)
{
    return length == 1 && (data[0] == ',' || data[0] == ':');
}

/* For each token, yajl first prints the comma or colon that is due, if any, and then the token in pieces.
 * Its own layout has one line for each value, where ours has one for each row or event. */
static void print_piece(void *context, const char *data, size_t length)
{
    struct json_writer *writer = context;
    if (writer->before_token) {
        if (is_separator(data, length)) {
            buffer_add_byte(writer->out, data[0]);
            if (writer->spacing == JSON_SPACED && writer->space.length == 0)
                buffer_add(&writer->space, " ");
            return;
        }
        if (writer->space.length > 0) {
            buffer_append(writer->out, writer->space.data, writer->space.length);
            writer->space.length = 0;
        }
        writer->before_token = false;
    }
    if (writer->screening)
        append_harmless(writer->out, (struct slice){.data = data, .length = length});
    else if (length == 1)
        buffer_add_byte(writer->out, data[0]); /* two pieces in three are a quote or a bracket */
    else
        buffer_append(writer->out, data, length);
}

static void end_token(struct json_writer *writer, yajl_gen_status status)
{
    if (status != yajl_gen_status_ok)
        abort(); /* only calls in the wrong order make it fail */
    writer->before_token = true;
    writer->screening = false;
}

struct json_writer *json_writer_new(struct buffer *out, enum json_spacing spacing)
{
    struct json_writer *writer = alloc_zeroed(1, sizeof *writer);
    *writer = (struct json_writer){
        .generator = alloc_check(yajl_gen_alloc(NULL)),
        .out = out,
        .spacing = spacing,
        .before_token = true,
    };
    yajl_gen_config(writer->generator, yajl_gen_print_callback, print_piece, writer);
    return writer;
}

void json_writer_free(struct json_writer *writer)
{
    if (!writer)
        return;
    yajl_gen_free(writer->generator);
    buffer_free(&writer->scratch);
    buffer_free(&writer->space);
    free(writer);
}

void json_break_line(struct json_writer *writer, size_t indent)
{
    buffer_add(&writer->space, "\n");
    buffer_repeat(&writer->space, " ", indent);
}

void json_begin_object(struct json_writer *writer)
{
    end_token(writer, yajl_gen_map_open(writer->generator));
}

void json_end_object(struct json_writer *writer)
{
    end_token(writer, yajl_gen_map_close(writer->generator));
}

void json_begin_array(struct json_writer *writer)
{
    end_token(writer, yajl_gen_array_open(writer->generator));
}

void json_end_array(struct json_writer *writer)
{
    end_token(writer, yajl_gen_array_close(writer->generator));
}

void json_write_text(struct json_writer *writer, const char *text)
{
    json_write_slice(writer, slice_of(text));
}

void json_write_slice(struct json_writer *writer, struct slice text)
{
    if (!is_plain(text)) {
        writer->screening = true;
        writer->scratch.length = 0;
        text_repair(&writer->scratch, text);
        text = buffer_slice(&writer->scratch);
    }
    end_token(writer, yajl_gen_string(writer->generator, (const unsigned char *)text.data, text.length));
}

void json_write_integer(struct json_writer *writer, int64_t value)
{
    /* yajl would use sprintf, which is too slow for the many numbers of a page. */
    writer->scratch.length = 0;
    buffer_add_integer(&writer->scratch, value);
    json_write_screened(writer, buffer_slice(&writer->scratch));
}

void json_write_flag(struct json_writer *writer, bool value)
{
    end_token(writer, yajl_gen_bool(writer->generator, value));
}

void json_write_text_member(struct json_writer *writer, const char *key, const char *text)
{
    json_write_text(writer, key);
    json_write_text(writer, text);
}

void json_write_integer_member(struct json_writer *writer, const char *key, int64_t value)
{
    json_write_text(writer, key);
    json_write_integer(writer, value);
}

void json_write_flag_member(struct json_writer *writer, const char *key, bool value)
{
    json_write_text(writer, key);
    json_write_flag(writer, value);
}

void json_write_null(struct json_writer *writer)
{
    end_token(writer, yajl_gen_null(writer->generator));
}

void json_write_valid(struct json_writer *writer, struct slice valid)
{
    writer->screening = !is_plain(valid);
    json_write_screened(writer, valid);
}

void json_write_screened(struct json_writer *writer, struct slice valid)
{
    /* yajl prints a number's text as it is given, whatever it holds. */
    end_token(writer, yajl_gen_number(writer->generator, valid.data, valid.length));
}
