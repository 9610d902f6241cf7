#include "base/buffer.h"
#include "base/unknown.h"
#include "jobs/order.h"
#include "unit/suite.h"

struct given_run {
    char *label;
    char *worker;
    size_t folder;
    int64_t rank;
};

struct arranging {
    bool of_workers;
    bool of_files;
    enum run_order order;
    bool labelled;
};

/* `expected` is the labels in order, each followed by a comma. */
static void expect_order(const struct given_run *given, size_t count, struct arranging how,
                         const char *expected)
{
    struct experiment experiment = {.of_workers = how.of_workers, .of_files = how.of_files};
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(experiment.runs) =
            (struct run){.label = given[i].label, .worker = given[i].worker, .folder = given[i].folder};
    placed_run_list places = {0};
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(places) = (struct placed_run){
            .run = &experiment.runs.items[i],
            .place = i,
            .rank = given[i].rank,
            .worker = given[i].worker,
        };

    runs_arrange(&experiment, how.order, how.labelled, &places);
    struct buffer actual = {0};
    ARRAY_EACH (place, places) {
        buffer_printf(&actual, "%s,", place->label);
        free(place->label);
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    free(places.items);
    free(experiment.runs.items);
}

static void workers_go_by_rank_within_their_folders(void **state)
{
    (void)state;
    const struct given_run runs[] = {
        {.label = "old", .worker = "a", .folder = 0, .rank = 1},
        {.label = "old", .worker = "b", .folder = 0, .rank = 0},
        {.label = "new", .worker = "c", .folder = 1, .rank = 1},
    };
    expect_order(runs, 3, (struct arranging){.of_workers = true}, "old/rank 0,old/rank 1,new/rank 1,");
    expect_order(runs, 2, (struct arranging){.of_workers = true}, "rank 0,rank 1,");
    expect_order(runs, 2, (struct arranging){.of_workers = true, .labelled = true}, "old/rank 0,old/rank 1,");
}

static void workers_keep_their_names_unless_ranks_tell_them_apart(void **state)
{
    (void)state;
    struct given_run runs[] = {
        {.label = "job", .worker = "a", .rank = 1},
        {.label = "job", .worker = "b", .rank = 0},
        {.label = "job", .worker = "c", .rank = 1},
    };
    expect_order(runs, 3, (struct arranging){.of_workers = true}, "a,b,c,");
    runs[2].rank = UNKNOWN;
    expect_order(runs, 3, (struct arranging){.of_workers = true}, "a,b,c,");
}

static void files_go_by_rank_only_where_the_first_is_no_reference(void **state)
{
    (void)state;
    const struct given_run runs[] = {
        {.label = "x", .folder = 0, .rank = 1},
        {.label = "y", .folder = 1, .rank = 0},
    };
    expect_order(runs, 2, (struct arranging){.of_files = true, .order = RUNS_BY_RANK}, "y,x,");
    expect_order(runs, 2, (struct arranging){.of_files = true, .order = RUNS_AGAINST_FIRST}, "x,y,");
    expect_order(runs, 2, (struct arranging){.of_files = true, .order = RUNS_BY_RANK, .labelled = true},
                 "x,y,");
    expect_order(runs, 2, (struct arranging){.order = RUNS_BY_RANK}, "x,y,");
}

static void files_without_ranks_stay_as_typed_up_to_the_most_variants(void **state)
{
    (void)state;
    struct given_run runs[MOST_VARIANTS + 1];
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        runs[i] = (struct given_run){.label = i == 0 ? "rank10" : "rank2", .folder = i, .rank = UNKNOWN};
    struct buffer others = {0};
    buffer_repeat(&others, "rank2,", MOST_VARIANTS - 1);
    char *as_typed = alloc_printf("rank10,%s", buffer_text(&others));
    char *sorted = alloc_printf("%srank2,rank10,", buffer_text(&others));
    struct arranging how = {.of_files = true, .order = RUNS_BY_RANK};
    expect_order(runs, MOST_VARIANTS, how, as_typed);
    expect_order(runs, MOST_VARIANTS + 1, how, sorted);
    free(as_typed);
    free(sorted);
    buffer_free(&others);
}

UNIT_SUITE(run_order)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_go_by_rank_within_their_folders),
        cmocka_unit_test(workers_keep_their_names_unless_ranks_tell_them_apart),
        cmocka_unit_test(files_go_by_rank_only_where_the_first_is_no_reference),
        cmocka_unit_test(files_without_ranks_stay_as_typed_up_to_the_most_variants),
    };
    return cmocka_run_group_tests_name("run_order", tests, NULL, NULL);
}
