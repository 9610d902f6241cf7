#include "jobs/rank_hint.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/jobs/staged.h"
#include "unit/suite.h"

#define HINT "note: the files in traces look like ranks, but each is taken as an experiment\n"

enum origin { SEARCHED, NAMED, OF_WORKERS };

/* Shows it an experiment of one run. */
static void expect_after(struct rank_hint *hint, enum origin origin, char *name, int64_t rank,
                         const char *expected)
{
    struct staged staged = {0};
    finding_list findings = {0};
    staged_add_peak(&staged, "traces", 0, GIB)->rank = rank;
    staged.experiment.name = name;
    staged.experiment.found_by_search = origin != NAMED;
    staged.experiment.of_workers = origin == OF_WORKERS;
    rank_hint_take(hint, staged_arrange(&staged), &findings);
    staged_expect_findings(&findings, expected);
    staged_free(&staged);
}

static void a_second_rank_brings_the_hint_once(void **state)
{
    (void)state;
    struct rank_hint hint = {0};
    expect_after(&hint, SEARCHED, "a", 3, "");
    expect_after(&hint, SEARCHED, "b", 3, "");
    expect_after(&hint, SEARCHED, "c", UNKNOWN, "");
    expect_after(&hint, SEARCHED, "d", 0, HINT);
    expect_after(&hint, SEARCHED, "e", 1, "");
}

static void so_does_a_second_name_like_a_ranks(void **state)
{
    (void)state;
    static char *const names[] = {"rank0_trace", "profile_1", "1712-TP-0.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct rank_hint hint = {0};
        expect_after(&hint, SEARCHED, "rank7_trace", UNKNOWN, "");
        expect_after(&hint, SEARCHED, "ranking_2", UNKNOWN, "");
        expect_after(&hint, SEARCHED, names[i], UNKNOWN, HINT);
    }
}

static void named_files_and_jobs_need_no_hint(void **state)
{
    (void)state;
    struct rank_hint hint = {0};
    expect_after(&hint, SEARCHED, "rank0", 0, "");
    expect_after(&hint, NAMED, "rank1", 1, "");
    expect_after(&hint, OF_WORKERS, "rank2", 2, "");
}

UNIT_SUITE(rank_hint)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_rank_brings_the_hint_once),
        cmocka_unit_test(so_does_a_second_name_like_a_ranks),
        cmocka_unit_test(named_files_and_jobs_need_no_hint),
    };
    return cmocka_run_group_tests_name("rank_hint", tests, NULL, NULL);
}
