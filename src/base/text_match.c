#include "base/text_match.h"

#include "base/decimal.h"
#include "base/order.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_WORD = 40 };

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static bool starts_whole_number(const char *text)
{
    return decimal_is_digit(text[0]) && text[0] != '0';
}

int text_compare_natural(const char *first, const char *second)
{
    size_t differs = 0;
    while (first[differs] == second[differs]) {
        if (first[differs] == '\0')
            return 0;
        differs++;
    }

    /* The difference may lie within a number, whose first digits both names share. */
    size_t number = differs;
    while (number > 0 && decimal_is_digit(first[number - 1]))
        number--;

    /* Of two whole numbers, the shorter is the smaller: 9 before 10. */
    if (starts_whole_number(first + number) && starts_whole_number(second + number)) {
        size_t first_digits = count_digits(first + number);
        size_t second_digits = count_digits(second + number);
        if (first_digits != second_digits)
            return ORDER(first_digits, second_digits);
    }

    /* After nothing but zeros, the number that goes on comes first: 00 and 01 before 0. */
    size_t shared_digits = differs - number;
    if (shared_digits > 0 && strspn(first + number, "0") >= shared_digits) {
        bool first_goes_on = decimal_is_digit(first[differs]);
        bool second_goes_on = decimal_is_digit(second[differs]);
        if (first_goes_on != second_goes_on)
            return first_goes_on ? -1 : 1;
    }
    return ORDER((unsigned char)first[differs], (unsigned char)second[differs]);
}

int text_order_natural(const void *a, const void *b)
{
    return text_compare_natural(*(char *const *)a, *(char *const *)b);
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    if (length < suffix_length)
        return false;
    return strcasecmp(text + length - suffix_length, suffix) == 0;
}

bool text_matches(const char *pattern, const char *name)
{
    if (strcmp(pattern, name) == 0)
        return true;
    return fnmatch(pattern, name, 0) == 0;
}

const char *text_advice_on_brackets(const char *pattern)
{
    for (const char *bracket = strchr(pattern, '['); bracket; bracket = strchr(bracket + 1, '['))
        if (bracket == pattern || bracket[-1] != '\\')
            return "; [ starts a set of characters, so escape a real bracket as \\[";
    return "";
}

const char *text_find_line_end(struct slice text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '\n' || text.data[i] == '\r')
            return &text.data[i];
    return NULL;
}

size_t text_distance(const char *first, const char *second)
{
    size_t rows = strnlen(first, LONGEST_WORD);
    size_t columns = strnlen(second, LONGEST_WORD);

    /* edits[i][j] turn the first i bytes of one word into the first j of the other. */
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (size_t i = 0; i <= rows; i++)
        edits[i][0] = i;
    for (size_t j = 0; j <= columns; j++)
        edits[0][j] = j;

    for (size_t i = 1; i <= rows; i++) {
        for (size_t j = 1; j <= columns; j++) {
            size_t fewest = edits[i - 1][j - 1];
            if (first[i - 1] != second[j - 1])
                fewest++;
            fewest = MINIMUM(fewest, edits[i - 1][j] + 1); /* drop a byte */
            fewest = MINIMUM(fewest, edits[i][j - 1] + 1); /* add a byte */
            bool swapped = i > 1 && j > 1 && first[i - 1] == second[j - 2] && first[i - 2] == second[j - 1];
            if (swapped)
                fewest = MINIMUM(fewest, edits[i - 2][j - 2] + 1);
            edits[i][j] = fewest;
        }
    }
    return edits[rows][columns];
}

struct slice text_trim(struct slice text)
{
    while (text.length > 0 && text_is_space(text.data[0]))
        text = slice_after(text, 1);
    while (text.length > 0 && text_is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}
