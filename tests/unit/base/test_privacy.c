#include "base/privacy.h"

#include "unit/suite.h"

/* The first digits of the SHA-256 of "gpu-node7". */
#define ALIAS "host-f4f80a95"

static struct buffer text_of(const char *text)
{
    struct buffer buffer = {0};
    buffer_add(&buffer, text);
    return buffer;
}

static void expect_text(struct buffer *text, const char *expected)
{
    assert_string_equal(buffer_text(text), expected);
    buffer_free(text);
}

static void expect_homes(const char *given, const char *expected)
{
    struct buffer text = text_of(given);
    privacy_hide_homes(&text);
    expect_text(&text, expected);
}

static void a_home_folder_becomes_a_tilde_wherever_a_path_starts(void **state)
{
    expect_homes("\"/home/u1/net.py(3): step\"", "\"~/net.py(3): step\"");
    expect_homes("/Users/u.one/a and /data/lab/home/u\xc3\xa9/b", "~/a and ~/b");
    expect_homes("\"\\/home\\/u1\\/net.py\"", "\"~\\/net.py\"");
    expect_homes("\"C:\\\\Users\\\\U One\\\\net.py\"", "\"~\\\\net.py\"");
    expect_homes("\"a\\n/home/u1/b\"", "\"a\\n~/b\"");
    expect_homes("cc -I/home2/u1@lab.example/inc \"/home/\\u00e9/a\"", "cc -I~/inc \"~/a\"");
    expect_homes("", "");
}

static void other_paths_stay(void **state)
{
    const char *text = "site/home/page.py /opt/homebrew/lib /opt/app/home/views.py(1) /home";
    expect_homes(text, text);
}

static void expect_alias(const char *host, const char *expected)
{
    struct buffer alias = {0};
    privacy_write_host(&alias, slice_of(host));
    expect_text(&alias, expected);
}

static void an_alias_stands_for_itself(void **state)
{
    expect_alias("gpu-node7", ALIAS);
    expect_alias(ALIAS, ALIAS);
    expect_alias("localhost", "localhost");
    assert_true(privacy_stands_for(ALIAS "_41", "gpu-node7_41"));
    assert_false(privacy_stands_for(ALIAS "_41", "gpu-node8_41"));
    assert_false(privacy_stands_for(ALIAS "_41", "gpu-node7_42"));
}

static void a_host_is_hidden_only_where_it_starts_a_workers_name(void **state)
{
    struct names hosts = {0};
    names_add(&hosts, slice_of("gpu-node7"));
    struct buffer text = text_of("run/gpu-node7_41.json mygpu-node7_41 gpu-node7_x");
    privacy_hide_workers(&text, &hosts);
    expect_text(&text, "run/" ALIAS "_41.json mygpu-node7_41 gpu-node7_x");
    names_free(&hosts);
}

static void a_host_in_a_header_is_hidden_as_a_word_but_not_as_a_key(void **state)
{
    struct buffer text = text_of("{\"gpu-node7\":\"tcp://gpu-node7:80 gpu-node77\"}");
    privacy_hide_host(&text, "gpu-node7");
    expect_text(&text, "{\"gpu-node7\":\"tcp://" ALIAS ":80 gpu-node77\"}");

    text = text_of("\"on gpu-node7\"");
    privacy_hide_host(&text, "gpu-node7.lab.example");
    expect_text(&text, "\"on " ALIAS "\"");

    text = text_of("[true]");
    privacy_hide_host(&text, "true");
    expect_text(&text, "[true]");
}

UNIT_SUITE(privacy)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_home_folder_becomes_a_tilde_wherever_a_path_starts),
        cmocka_unit_test(other_paths_stay),
        cmocka_unit_test(an_alias_stands_for_itself),
        cmocka_unit_test(a_host_is_hidden_only_where_it_starts_a_workers_name),
        cmocka_unit_test(a_host_in_a_header_is_hidden_as_a_word_but_not_as_a_key),
    };
    return cmocka_run_group_tests_name("privacy", tests, NULL, NULL);
}
