#include "input/signature.h"

#include "base/alloc.h"
#include "base/text_match.h"

#define EXACTLY(bytes) .length = sizeof(bytes) - 1, .least = bytes, .most = bytes
#define BETWEEN(low, high) .length = sizeof(low) - 1, .least = low, .most = high
#define UTF16(order) .wrapping = WRAPPING_WIDE_TEXT, .encoding = {.name = "UTF-16" order, .unit_bytes = 2}
#define UTF32(order) .wrapping = WRAPPING_WIDE_TEXT, .encoding = {.name = "UTF-32" order, .unit_bytes = 4}

/* The first that fits wins. */
static const struct signature signatures[] = {
    {EXACTLY("\x1f\x8b"), .wrapping = WRAPPING_GZIP},
    {EXACTLY("\x28\xb5\x2f\xfd"), .wrapping = WRAPPING_ZSTD},
    /* A skippable frame, with which pzstd starts. */
    {BETWEEN("\x50\x2a\x4d\x18", "\x5f\x2a\x4d\x18"), .wrapping = WRAPPING_ZSTD},

    /* Byte order marks. That of UTF-32LE starts like that of UTF-16LE, so it comes first. */
    {EXACTLY("\xff\xfe\x00\x00"), UTF32("LE")},
    {EXACTLY("\x00\x00\xfe\xff"), UTF32("BE")},
    {EXACTLY("\xff\xfe"), UTF16("LE")},
    {EXACTLY("\xfe\xff"), UTF16("BE")},

    /* UTF-16 without a mark: an ASCII character and one below U+0100. {" is 7b 00 22 00, or 00 7b 00 22. */
    {BETWEEN("\x01\x00\x01\x00", "\x7f\x00\xff\x00"), UTF16("LE")},
    {BETWEEN("\x00\x01\x00\x01", "\x00\x7f\x00\xff"), UTF16("BE")},
};

static bool fits(const struct signature *signature, struct slice head)
{
    if (head.length < signature->length)
        return false;
    for (size_t i = 0; i < signature->length; i++) {
        unsigned char byte = (unsigned char)head.data[i];
        if (byte < signature->least[i] || byte > signature->most[i])
            return false;
    }
    return true;
}

const struct signature *signature_find(struct slice head)
{
    static const struct signature none = {.wrapping = WRAPPING_NONE};
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (fits(&signatures[i], head))
            return &signatures[i];
    return &none;
}

bool signature_is_padding(char byte)
{
    return byte == '\0' || text_is_space(byte);
}
