#include "views/memory/differences.h"

#include "unit/gate/trial.h"
#include "unit/suite.h"

/* Such a run had more live blocks than the limit for finding owners. */
static void a_run_without_an_explanation_adds_nothing(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "old", 0, 100);
    staged_add_peak(&trial->staged, "new", 1, 200);
    assert_true(trial_judge(trial));

    struct document document = {0};
    struct view view = {.document = &document};
    struct causes_view causes = causes_view_open(&view);
    causes_view_add(&causes, &trial->staged.result, &trial->comparison, &trial->gate.limits);
    assert_int_equal(document.parts.count, 0);
    document_free(&document);
}

UNIT_SUITE(differences)
{
    const struct CMUnitTest tests[] = {
        TRIAL(a_run_without_an_explanation_adds_nothing),
    };
    return cmocka_run_group_tests_name("differences", tests, NULL, NULL);
}
