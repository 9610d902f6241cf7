/* Each scanner that this processor can run, one event at a time. Whatever a scanner takes, yajl must take in
 * the same way. */
#include "unit/suite.h"

#include "formats/chrome/sax.h"
#include "formats/chrome/scan/scan.h"
#include "unit/json/sample.h"

#include <stdio.h>

#define ALL_FIELDS (FIELDS_OF_EVENT | FIELDS_OF_ARGS)

enum { BLOCK = 64 };

/* Valid events without their opening brace, so that white space can be put before them. */
static const char *const bodies[] = {
    "'ph': 'X', 'cat':'cpu_op' , 'name' :'aten::mm',\n\t'pid':-70,'tid':'7','ts':10.05,'dur':0.5,"
    "'args':{'Input Dims': [[10, 0], [[3]], []], 'a': ['x]', true], 'correlation': 20, 'in': {'Bytes': 1}}}",

    "'args':{'Total Reserved':0,'Total Allocated':1024,'Bytes':-512,'Device Id':-1,'Device Type':0,'Addr':70,"
    "'My Bytes':3,'Grand Allocated':4,'done':false},'other':{'Bytes':9},'name':'[memory]','ts':100}",

    "'name':'é{模}','note':'a\\'b\\\\\\u00e9\\\\','args':{},'id':null,'cat':''}",
};

/* One scanner, and what it made of the latest event. */
struct trial {
    const struct scanner *scanner;
    struct scan_memo *memo;
    struct sample sample;
    struct fields fields;
};

static void with_each_scanner(void (*test)(struct trial *trial))
{
    for (const struct scanner *scanner = scan_available(); scanner->name; scanner++) {
        struct trial trial = {.scanner = scanner, .memo = scan_memo_new()};
        test(&trial);
        free(trial.memo);
    }
}

static void assert_yajl_agrees(struct trial *trial, size_t length)
{
    struct fields expected;
    struct field_space space = {0};
    const char *text = trial->sample.text.data;
    const char *stop;
    enum json_status status = sax_read_event(&trial->sample.ahead, &expected, &space, &stop);
    if (status != JSON_VALID || stop != text + length)
        fail_msg("%s took %s", trial->scanner->name, text);

    /* A scanner gives only a memory event's address. */
    if (!fields_name_memory(&expected))
        expected.present &= ~FIELD_BIT(FIELD_ADDRESS);
    if (trial->fields.present != expected.present)
        fail_msg("%s found other fields in %s", trial->scanner->name, text);
    for (uint32_t rest = expected.present; rest; rest = field_set_rest(rest)) {
        struct slice actual = trial->fields.value[field_set_first(rest)];
        struct slice value = expected.value[field_set_first(rest)];
        assert_int_equal(actual.length, value.length);
        assert_memory_equal(actual.data, value.data, value.length);
    }
    field_space_free(&space);
}

/* Whether the scanner takes the event in the trial's sample. */
static bool takes_sample(struct trial *trial)
{
    size_t length = trial->scanner->scan(trial->sample.text, ALL_FIELDS, &trial->fields, trial->memo);
    if (length == 0)
        return false;
    assert_yajl_agrees(trial, length);
    return true;
}

static bool takes_bytes(struct trial *trial, const char *bytes, size_t length)
{
    sample_copy(&trial->sample, (struct slice){.data = bytes, .length = length});
    return takes_sample(trial);
}

/* The event is written as for sample_write. */
__attribute__((format(printf, 2, 3))) static bool takes(struct trial *trial, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *written = alloc_vprintf(format, arguments);
    va_end(arguments);
    sample_write(&trial->sample, written);
    free(written);
    return takes_sample(trial);
}

static void try_every_offset(struct trial *trial)
{
    for (size_t body = 0; body < COUNT_OF(bodies); body++) {
        for (int offset = 0; offset <= 2 * BLOCK; offset++) {
            size_t used_before = trial->memo->used;
            assert_true(takes(trial, "{%*s%s,\n{'ph':", offset, "", bodies[body]));
            size_t used = trial->memo->used;
            assert_true(used > used_before);
            assert_true(takes_sample(trial));
            assert_int_equal(trial->memo->used, used);
        }
    }
}

static void plain_events_are_taken_at_every_offset_and_remembered(void **state)
{
    with_each_scanner(try_every_offset);
}

/* `event` is valid, and is restored. */
static void change_each_byte(struct trial *trial, char *event, size_t length)
{
    static const char replacements[] = "\"\\{}[]:, \n01-.et\0\x1f\x80\xc3";
    for (size_t at = 1; at < length; at++) {
        /* This keeps the event's pattern in the memo, so that the changes are tried against it too. */
        assert_true(takes_bytes(trial, event, length));
        char original = event[at];
        for (size_t i = 0; i < sizeof replacements - 1; i++) {
            event[at] = replacements[i];
            takes_bytes(trial, event, length);
        }
        event[at] = original;
        assert_false(takes_bytes(trial, event, at));
    }
}

static void try_changes_of_one_byte(struct trial *trial)
{
    for (size_t body = 0; body < COUNT_OF(bodies); body++) {
        for (int offset = 0; offset < BLOCK; offset += 9) {
            assert_true(takes(trial, "{%*s%s", offset, "", bodies[body]));
            char *event = alloc_text(trial->sample.text.data);
            change_each_byte(trial, event, strlen(event));
            free(event);
        }
    }
}

static void no_change_of_one_byte_gets_past_the_scanner(void **state)
{
    with_each_scanner(try_changes_of_one_byte);
}

static void try_random_tokens(struct trial *trial)
{
    /* Those that are listed twice make more of the events valid. */
    static const char *const tokens[] = {"{",  "}",       "}",       "[",          "]",          ":",     ",",
                                         ",",  "\"ts\":", "\"ts\":", "\"args\":{", "\"Bytes\":", "\"a\"", "0",
                                         "12", "-",       ".",       "true",       " "};
    struct buffer event = {0};
    uint64_t seed = 4;
    int taken = 0;
    for (int round = 0; round < 200000; round++) {
        event.length = 0;
        buffer_printf(&event, "{%*s\"dur\":", (int)random_below(&seed, BLOCK), "");
        for (uint32_t count = 1 + random_below(&seed, 7); count > 0; count--)
            buffer_add(&event, tokens[random_below(&seed, COUNT_OF(tokens))]);
        buffer_add(&event, "}}");
        if (takes_bytes(trial, event.data, event.length))
            taken++;
    }
    assert_true(taken > 5000);
    buffer_free(&event);
}

static void no_random_row_of_tokens_gets_past_the_scanner(void **state)
{
    with_each_scanner(try_random_tokens);
}

/* Whether the scanner gives `field` for an event that has `key` in the place of that field's key. */
static bool gives_field(struct trial *trial, enum field field, const char *key, int offset)
{
    if (FIELD_BIT(field) & FIELDS_OF_EVENT)
        assert_true(takes(trial, "{%*s'%s':42}", offset, "", key));
    else
        assert_true(takes(trial, "{%*s'name':'[memory]','args':{'%s':42}}", offset, "", key));
    if (!fields_have(&trial->fields, field))
        return false;
    assert_slice_is(fields_get(&trial->fields, field), "42");
    return true;
}

static void try_every_key(struct trial *trial)
{
    for (uint32_t rest = ALL_FIELDS; rest; rest = field_set_rest(rest)) {
        enum field field = field_set_first(rest);
        for (int offset = 0; offset < BLOCK; offset++) {
            if (!gives_field(trial, field, field_keys[field], offset))
                fail_msg("%s does not find \"%s\"", trial->scanner->name, field_keys[field]);
        }
    }
}

static void every_scanner_finds_every_key(void **state)
{
    with_each_scanner(try_every_key);
}

static void try_similar_keys(struct trial *trial)
{
    for (uint32_t rest = ALL_FIELDS; rest; rest = field_set_rest(rest)) {
        enum field field = field_set_first(rest);
        char *longer = alloc_printf("x%s", field_keys[field]);
        char *key = longer + 1;
        assert_true(gives_field(trial, field, key, 0));
        assert_false(gives_field(trial, field, longer, 0));
        assert_false(gives_field(trial, field, key + 1, 0));
        for (char *letter = key; *letter; letter++) {
            /* A digit, so that a key with digits is tried against its own pattern. */
            char original = *letter;
            *letter = original == '9' ? '8' : '9';
            assert_false(gives_field(trial, field, key, 0));
            *letter = original;
        }
        free(longer);
    }
}

static void no_scanner_takes_a_similar_key_for_a_known_one(void **state)
{
    with_each_scanner(try_similar_keys);
}

static uint32_t fields_given(struct trial *trial, const char *name, uint32_t wanted)
{
    char *written = alloc_printf("{'name':'%s','ts':1,'dur':2,'pid':3,'args':{'Bytes':4,'Addr':5}}", name);
    sample_write(&trial->sample, written);
    free(written);
    struct scan_memo *memo = scan_memo_new();
    assert_true(trial->scanner->scan(trial->sample.text, wanted, &trial->fields, memo) > 0);
    free(memo);
    return trial->fields.present;
}

static void try_sets_of_wanted_fields(struct trial *trial)
{
    const uint32_t always = FIELD_BIT(FIELD_NAME) | FIELD_BIT(FIELD_TS);
    const uint32_t duration = FIELD_BIT(FIELD_DUR);
    const uint32_t process = FIELD_BIT(FIELD_PID);
    const uint32_t bytes = FIELD_BIT(FIELD_BYTES);
    const uint32_t address = FIELD_BIT(FIELD_ADDRESS);
    assert_int_equal(fields_given(trial, "aten::mm", 0), always);
    assert_int_equal(fields_given(trial, "aten::mm", duration | address), always | duration);
    assert_int_equal(fields_given(trial, "[memory]", 0), always | process | bytes);
    assert_int_equal(fields_given(trial, "[OutOfMemory]", address), always | process | bytes | address);
}

static void a_scanner_gives_only_what_is_wanted_or_always_needed(void **state)
{
    with_each_scanner(try_sets_of_wanted_fields);
}

static void try_unusual_events(struct trial *trial)
{
    assert_false(takes(trial, "{'name': 'a\\tb'}"));
    assert_false(takes(trial, "{'pid': {'a': 1}}"));
    assert_false(takes(trial, "{'ts': 1, 'ts': 2}"));
    assert_false(takes(trial, "{'args': {'Bytes': 1, 'Bytes': 2}}"));
    assert_true(takes(trial, "{'other': 'a\\tb', 'other': {'a': 1}}"));
}

static void values_that_need_yajl_are_declined(void **state)
{
    with_each_scanner(try_unusual_events);
}

/* What the scanner returns for a valid event of that many bytes. */
static size_t scan_long_event(struct trial *trial, size_t length)
{
    char *storage = alloc_zeroed(READ_BUFFER_MARGIN + length + READ_BUFFER_MARGIN, 1);
    char *text = storage + READ_BUFFER_MARGIN;
    int name_length = (int)(length - strlen("{\"name\":\"\"}"));
    snprintf(text, length + 1, "{\"name\":\"%*s\"}", name_length, "");
    size_t scanned = trial->scanner->scan(slice_of(text), ALL_FIELDS, &trial->fields, trial->memo);
    if (scanned > 0)
        assert_int_equal(fields_get(&trial->fields, FIELD_NAME).length, name_length);
    free(storage);
    return scanned;
}

static void try_long_events(struct trial *trial)
{
    assert_int_equal(scan_long_event(trial, 65536), 65536);
    assert_int_equal(scan_long_event(trial, 65537), 0);
}

static void an_event_has_at_most_64_kib(void **state)
{
    with_each_scanner(try_long_events);
}

/* The example in patterns.h. */
static void try_other_digits(struct trial *trial)
{
    assert_true(takes(trial, "{'name':'mm_7','ts':4096.25,'tid':3}"));
    const struct memo_pattern *pattern = (const struct memo_pattern *)trial->memo->patterns;
    struct slice pattern_text = {.data = pattern->text, .length = pattern->length};
    assert_slice_is(pattern_text, "{'name':'mm_0','ts':1000.00,'tid':0}");

    size_t used = trial->memo->used;
    assert_true(takes(trial, "{'name':'mm_2','ts':5120.08,'tid':0}"));
    assert_false(takes(trial, "{'name':'mm_2','ts':0120.08,'tid':0}"));
    assert_int_equal(trial->memo->used, used);
    assert_true(takes(trial, "{'name':'mm_2','ts':51200.8,'tid':0}"));
    assert_true(trial->memo->used > used);
}

static void a_pattern_fits_any_digits_but_a_leading_zero(void **state)
{
    with_each_scanner(try_other_digits);
}

static void try_more_than_the_memo_holds(struct trial *trial)
{
    bool forgot = false;
    /* Each has a pattern of its own, and together they take more than 2 MiB. */
    for (int i = 0; i < 4000; i++) {
        size_t used = trial->memo->used;
        assert_true(takes(trial, "{%*s'name':'%*s','ts':%d}", 500 + i % 100, "", i / 100, "", i));
        if (trial->memo->used < used)
            forgot = true;
        assert_true(takes(trial, "{'ts':%d}", i));
    }
    assert_true(forgot);
}

static void a_full_memo_starts_again_without_a_wrong_result(void **state)
{
    with_each_scanner(try_more_than_the_memo_holds);
}

UNIT_SUITE(scan)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_events_are_taken_at_every_offset_and_remembered),
        cmocka_unit_test(no_change_of_one_byte_gets_past_the_scanner),
        cmocka_unit_test(no_random_row_of_tokens_gets_past_the_scanner),
        cmocka_unit_test(every_scanner_finds_every_key),
        cmocka_unit_test(no_scanner_takes_a_similar_key_for_a_known_one),
        cmocka_unit_test(a_scanner_gives_only_what_is_wanted_or_always_needed),
        cmocka_unit_test(values_that_need_yajl_are_declined),
        cmocka_unit_test(an_event_has_at_most_64_kib),
        cmocka_unit_test(a_pattern_fits_any_digits_but_a_leading_zero),
        cmocka_unit_test(a_full_memo_starts_again_without_a_wrong_result),
    };
    for (const struct scanner *scanner = scan_available(); scanner->name; scanner++)
        print_message("scanner: %s\n", scanner->name);
    return cmocka_run_group_tests_name("scan", tests, NULL, NULL);
}
