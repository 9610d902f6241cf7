#include "unit/suite.h"

#include "base/error.h"
#include "base/finding.h"

static void assert_reads(const struct finding *finding, const char *expected)
{
    struct buffer out = {0};
    finding_write(finding, &out);
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

static void a_remedy_belongs_to_the_last_finding(void **state)
{
    finding_list findings = {0};
    findings_add(&findings, SEVERITY_NOTE, "first");
    findings_add(&findings, SEVERITY_WARNING, "%d lost", 2);
    findings_advise(&findings, "record it %s", "again");
    assert_reads(&findings.items[0], "first");
    assert_reads(&findings.items[1], "2 lost; record it again");
    findings_free(&findings);
}

static void only_the_exact_severity_is_found(void **state)
{
    finding_list findings = {0};
    findings_add(&findings, SEVERITY_EXCEEDED, "too much");
    assert_true(findings_have(&findings, SEVERITY_EXCEEDED));
    assert_false(findings_have(&findings, SEVERITY_WARNING));
    assert_false(findings_have(&findings, SEVERITY_ERROR));
    findings_free(&findings);
}

static void a_copy_gains_a_subject_and_outlives_its_original(void **state)
{
    finding_list originals = {0};
    finding_list copies = {0};
    findings_add(&originals, SEVERITY_WARNING, "it is cut");
    findings_advise(&originals, "copy it");
    findings_add_copy(&copies, "a.json", &originals.items[0]);
    findings_free(&originals);
    assert_int_equal(copies.items[0].severity, SEVERITY_WARNING);
    assert_reads(&copies.items[0], "a.json: it is cut; copy it");
    findings_free(&copies);
}

static void an_error_becomes_a_finding_with_or_without_a_remedy(void **state)
{
    finding_list findings = {0};
    findings_add_error(&findings, SEVERITY_ERROR, NULL, &(struct error){.cause = "100% full"});
    findings_add_error(&findings, SEVERITY_ERROR, "a", &(struct error){.cause = "b", .remedy = "c"});
    assert_reads(&findings.items[0], "100% full");
    assert_reads(&findings.items[1], "a: b; c");
    findings_free(&findings);
}

UNIT_SUITE(finding)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_remedy_belongs_to_the_last_finding),
        cmocka_unit_test(only_the_exact_severity_is_found),
        cmocka_unit_test(a_copy_gains_a_subject_and_outlives_its_original),
        cmocka_unit_test(an_error_becomes_a_finding_with_or_without_a_remedy),
    };
    return cmocka_run_group_tests_name("finding", tests, NULL, NULL);
}
