#include "unit/json/sample.h"

#include "unit/suite.h"

void sample_copy(struct sample *sample, struct slice bytes)
{
    assert_true(bytes.length <= SAMPLE_LONGEST);
    char *text = sample->storage + READ_BUFFER_MARGIN;
    memset(sample->storage, 0, READ_BUFFER_MARGIN);
    memcpy(text, bytes.data, bytes.length);
    memset(text + bytes.length, 0, READ_BUFFER_MARGIN);
    sample->text = (struct slice){.data = text, .length = bytes.length};
    sample->ahead = lookahead_of_whole(sample->text);
    sample->mark = NULL;
}

void sample_write(struct sample *sample, const char *written)
{
    struct buffer text = {0};
    for (const char *at = written; *at; at++) {
        if (*at == '\'')
            buffer_add(&text, "\"");
        else if (*at != '^')
            buffer_append(&text, at, 1);
    }
    sample_copy(sample, buffer_slice(&text));
    buffer_free(&text);

    const char *caret = strchr(written, '^');
    if (caret)
        sample->mark = sample->text.data + (caret - written);
}

void assert_slice_is(struct slice actual, const char *written)
{
    struct sample expected;
    sample_write(&expected, written);
    if (!slice_is(actual, expected.text.data))
        fail_msg("<%.*s> is not <%s>", (int)actual.length, actual.data, expected.text.data);
}
