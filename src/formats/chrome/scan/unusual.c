#include "formats/chrome/scan/unusual.h"

#include "base/text.h"

#include <stdbool.h>
#include <string.h>

enum { UNICODE_ESCAPE_DIGITS = 4, LONGEST_CHARACTER = 4, FIRST_NOT_ASCII = 0x80, LAST_INDEX = 63 };

/* `rest` is the text after the backslash. */
static bool is_escape(const char *rest)
{
    if (*rest == 'u')
        return strspn(rest + 1, "0123456789abcdefABCDEF") >= UNICODE_ESCAPE_DIGITS;
    /* strchr would find the NUL that ends the list. */
    return *rest != '\0' && strchr("\"\\/bfnrt", *rest) != NULL;
}

struct escapes unusual_find_escapes(const char *text, uint64_t backslashes, uint64_t carry)
{
    struct escapes escapes = {.escaped = carry};
    for (uint64_t rest = backslashes; rest; rest &= rest - 1) {
        int index = __builtin_ctzll(rest);
        uint64_t backslash = UINT64_C(1) << index;
        if (backslash & escapes.escaped)
            continue; /* the second of \\ */
        if (!is_escape(text + index + 1))
            escapes.invalid |= backslash;
        if (index == LAST_INDEX)
            escapes.carry = 1;
        else
            escapes.escaped |= backslash << 1;
    }
    return escapes;
}

/* In UTF-8, every byte of a character but its first is 10xxxxxx. */
static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Whether the byte at `at` belongs to a valid character of several bytes. */
static bool is_in_long_character(const char *at)
{
    const char *first = at;
    while (at - first < LONGEST_CHARACTER - 1 && is_continuation(*first))
        first--;
    uint32_t character;
    size_t length = text_decode((struct slice){.data = first, .length = LONGEST_CHARACTER}, &character);
    return at < first + length && character >= FIRST_NOT_ASCII;
}

uint64_t unusual_find_bad_byte(const char *text, uint64_t unprintable)
{
    for (uint64_t rest = unprintable; rest; rest &= rest - 1) {
        int index = __builtin_ctzll(rest);
        if (!is_in_long_character(text + index))
            return UINT64_C(1) << index;
    }
    return 0;
}
