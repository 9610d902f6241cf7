#include "formats/chrome/scan/keys.h"

#include "base/alloc.h"
#include "base/decimal.h"
#include "input/read_buffer.h"

#include <stdio.h>
#include <stdlib.h>

#define DIGITS "0123456789"

_Static_assert(sizeof((struct known_key){0}.quoted) <= READ_BUFFER_MARGIN,
               "keys_find could read before the margin of a read buffer");

struct key_table keys_of_event;
struct key_table keys_of_args;

/* A key that is shorter than a word fills only the word's end. */
static void set_tail(struct known_key *key)
{
    size_t used = MINIMUM(key->quoted_length, (size_t)KEYS_WORD_BYTES);
    size_t unused = KEYS_WORD_BYTES - used;
    char word[KEYS_WORD_BYTES] = {0};
    memcpy(word + unused, key->quoted + key->quoted_length - used, used);
    key->tail = keys_load_word(word);
    key->tail_mask = UINT64_MAX << 8 * unused;
}

void keys_add(struct key_table *table, const char *key, enum field field)
{
    size_t length = strlen(key);
    if (length == 0 || length > FIELD_LONGEST_KEY || table->count == COUNT_OF(table->keys))
        abort();

    struct known_key *added = &table->keys[table->count];
    table->count++;
    added->field = field;
    added->quoted_length = (size_t)snprintf(added->quoted, sizeof added->quoted, "\"%s\"", key);
    set_tail(added);

    size_t bucket = keys_bucket(added->tail);
    added->next = table->buckets[bucket];
    table->buckets[bucket] = added;

    if (strpbrk(key, DIGITS))
        table->any_digit = true;
}

static void add_fields(struct key_table *table, uint32_t set)
{
    for (uint32_t rest = set; rest; rest = field_set_rest(rest)) {
        enum field field = field_set_first(rest);
        keys_add(table, field_keys[field], field);
    }
}

void keys_prepare(void)
{
    add_fields(&keys_of_event, FIELDS_WITH_EVENT_KEYS);
    add_fields(&keys_of_args, FIELDS_OF_ARGS);
}

/* Whether `text` holds `prefix` with a digit right after it. */
static bool holds_before_digit(struct slice text, struct slice prefix)
{
    for (size_t at = 0; at + prefix.length < text.length; at++) {
        const char *start = text.data + at;
        if (decimal_is_digit(start[prefix.length]) && memcmp(start, prefix.data, prefix.length) == 0)
            return true;
    }
    return false;
}

bool keys_may_hinge_on_digits(const struct key_table *table, struct slice text)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct known_key *key = &table->keys[i];
        /* For the key "Input 0", that is `"Input ` with its opening quote. */
        struct slice before_digit = {.data = key->quoted, .length = strcspn(key->quoted, DIGITS)};
        bool has_digit = before_digit.length < key->quoted_length;
        if (has_digit && holds_before_digit(text, before_digit))
            return true;
    }
    return false;
}
