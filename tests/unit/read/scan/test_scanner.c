/* Each scanner against yajl, one event at a time. */
#include "unit/suite.h"

#include "read/chrome/sax.h"
#include "read/chrome/scan/scan.h"

#include <stdio.h>

static const char *const members[] = {
    "\"ph\": \"X\", \"cat\":\"cpu_op\" , \"name\" "
    ":\"aten::mm\",\n\t\"pid\":-70,\"tid\":\"7\",\"ts\":10.05,\"dur\":0.5,"
    "\"args\":{\"Input Dims\": [[10, 0], [[3]], []], \"a\": [\"x]\", true], \"correlation\": 20, \"in\": "
    "{\"Bytes\": 1}}}",
    "\"args\":{\"Total Reserved\":0,\"Total Allocated\":1024,\"Bytes\":-512,\"Device Id\":-1,\"Device "
    "Type\":0,\"Addr\":70,"
    "\"My Bytes\":3,\"Grand "
    "Allocated\":4,\"done\":false},\"other\":{\"Bytes\":9},\"name\":\"[memory]\",\"ts\":100}",
    "\"name\":\"é{模}\",\"note\":\"a\\\"b\\\\\\u00e9\\\\\",\"args\":{},\"id\":null}",
};

/* Returns whether the scanner took the event. Whatever it takes, yajl must take in the same way. */
static bool check(const struct scanner *scanner, struct scan_memo *memo, struct slice event)
{
    char padded[1024] = {0}, *text = padded + READ_BUFFER_MARGIN;
    memcpy(text, event.data, event.length);
    struct fields fast, slow;
    size_t length =
        scanner->scan((struct slice){text, event.length}, FIELDS_OF_EVENT | FIELDS_OF_ARGS, &fast, memo);
    if (!length)
        return false;
    struct lookahead view = {text, text + event.length, false, true};
    struct field_space space = {0};
    const char *stop;
    if (sax_read(&view, text, &slow, &space, &stop) != SAX_VALID || stop != text + length)
        fail_msg("%s took %s", scanner->name, text);
    slow.present &= fields_name_memory(&slow) ? ~0u : ~FIELD_BIT(FIELD_ADDRESS);
    assert_int_equal(fast.present, slow.present);
    for (enum field field = 0; field < FIELD_NONE; field++) {
        assert_int_equal(fields_get(&fast, field).length, fields_get(&slow, field).length);
        assert_int_equal(memcmp(fields_get(&fast, field).data, fields_get(&slow, field).data,
                                fields_get(&fast, field).length),
                         0);
    }
    field_space_free(&space);
    return true;
}

static void plain_events_are_taken_at_every_offset(void **state)
{
    for (const struct scanner *scanner = scan_available(); scanner->name; scanner++) {
        struct scan_memo *memo = scan_memo_new();
        for (int i = 0; i < 130 * (int)COUNT_OF(members); i++) {
            char event[600];
            snprintf(event, sizeof event, "{%*s%s,\n{\"ph\":", i % 130, "", members[i / 130]);
            assert_true(check(scanner, memo, slice_of(event)));
            size_t remembered = memo->used;
            assert_true(check(scanner, memo, slice_of(event)));
            assert_true(remembered > 0 && memo->used == remembered);
        }
        free(memo);
    }
}

static void no_change_of_one_byte_gets_past_the_scanner(void **state)
{
    static const char alphabet[] = "\"\\{}[]:, \n01-.et\0\x1f\x80\xc3";
    for (const struct scanner *scanner = scan_available(); scanner->name; scanner++) {
        struct scan_memo *memo = scan_memo_new();
        for (int i = 0; i < 8 * (int)COUNT_OF(members); i++) {
            char event[600];
            size_t length = (size_t)snprintf(event, sizeof event, "{%*s%s", i % 8 * 9, "", members[i / 8]);
            for (size_t at = 1; at < length; at++) {
                char original = event[at];
                assert_true(check(scanner, memo, (struct slice){event, length}));
                for (size_t letter = 0; letter < sizeof alphabet - 1; letter++) {
                    event[at] = alphabet[letter];
                    check(scanner, memo, (struct slice){event, length});
                }
                event[at] = original;
                assert_false(check(scanner, memo, (struct slice){event, at}));
            }
        }
        free(memo);
    }
}

static void no_soup_of_tokens_gets_past_the_scanner(void **state)
{
    static const char *const tokens[] = {"{",  "}",       "}",       "[",          "]",          ":",     ",",
                                         ",",  "\"ts\":", "\"ts\":", "\"args\":{", "\"Bytes\":", "\"a\"", "0",
                                         "12", "-",       ".",       "true",       " "};
    for (const struct scanner *scanner = scan_available(); scanner->name; scanner++) {
        struct scan_memo *memo = scan_memo_new();
        struct buffer event = {0};
        uint64_t seed = 4;
        int taken = 0;
        for (int round = 0; round < 200000; round++) {
            event.length = 0;
            buffer_printf(&event, "{%*s\"dur\":", (int)random_below(&seed, 64), "");
            for (uint32_t count = 1 + random_below(&seed, 7); count; count--)
                buffer_add(&event, tokens[random_below(&seed, COUNT_OF(tokens))]);
            buffer_add(&event, "}}");
            taken += check(scanner, memo, buffer_slice(&event));
        }
        assert_true(taken > 5000);
        buffer_free(&event);
        free(memo);
    }
}

UNIT_SUITE(scanner)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_events_are_taken_at_every_offset),
        cmocka_unit_test(no_change_of_one_byte_gets_past_the_scanner),
        cmocka_unit_test(no_soup_of_tokens_gets_past_the_scanner),
    };
    for (const struct scanner *scanner = scan_available(); scanner->name; scanner++)
        print_message("scanner: %s\n", scanner->name);
    return cmocka_run_group_tests_name("scanner", tests, NULL, NULL);
}
