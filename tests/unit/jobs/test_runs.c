/* Each test runs in an empty temporary folder, and makes the files that it needs there. */
#include "base/buffer.h"
#include "base/files.h"
#include "jobs/runs.h"
#include "unit/suite.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A list of words that ends with NULL. */
#define WORDS(...) ((char *[]){__VA_ARGS__, NULL})

struct fixture {
    int first_folder; /* a descriptor of the working folder before the test */
    char *folder;
    /* For the query: */
    bool logs;
    enum search_ranks ranks;
    /* What the last search gave: */
    experiment_list experiments;
    finding_list notes;
    struct error error;
};

static int enter_empty_folder(void **state)
{
    struct fixture *fixture = alloc_zeroed(1, sizeof *fixture);
    const char *parent = getenv("TMPDIR");
    fixture->folder = files_join(parent ? parent : "/tmp", "tracepeak-test-XXXXXX");
    fixture->first_folder = open(".", O_RDONLY);
    assert_non_null(mkdtemp(fixture->folder));
    assert_int_equal(chdir(fixture->folder), 0);
    *state = fixture;
    return 0;
}

static void forget_results(struct fixture *fixture)
{
    runs_free(&fixture->experiments);
    fixture->experiments = (experiment_list){0};
    findings_free(&fixture->notes);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int remove_folder(void **state)
{
    enum { MOST_OPEN_FOLDERS = 8 };
    struct fixture *fixture = *state;
    forget_results(fixture);
    assert_int_equal(fchdir(fixture->first_folder), 0);
    close(fixture->first_folder);
    int status = nftw(fixture->folder, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(fixture->folder);
    free(fixture);
    return status;
}

static size_t count_words(char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

static void make_folder(const char *path)
{
    struct error error;
    assert_true(files_make_folder(path, &error));
}

/* Makes the folder too. The files are empty. */
static void make_files(const char *folder, char *const *names)
{
    make_folder(folder);
    for (size_t i = 0; names[i]; i++) {
        char *path = files_join(folder, names[i]);
        FILE *file = fopen(path, "w");
        assert_non_null(file);
        fclose(file);
        free(path);
    }
}

static bool find(struct fixture *fixture, char *const *operands)
{
    const struct run_query query = {
        .operands = operands,
        .count = count_words(operands),
        .traces_folder = "traces",
        .logs = fixture->logs,
        .ranks = fixture->ranks,
    };
    forget_results(fixture);
    return runs_find(&query, &fixture->experiments, &fixture->notes, &fixture->error);
}

static bool apply_labels(struct fixture *fixture, char *const *labels)
{
    return runs_apply_labels(&fixture->experiments, labels, count_words(labels), &fixture->error);
}

/* `expected` has a line for each experiment: "NAME:" and then " FOLDER LABEL[WORKER]=PATH" for each run. */
static void assert_experiments(const struct fixture *fixture, const char *expected)
{
    struct buffer text = {0};
    ARRAY_EACH (experiment, fixture->experiments) {
        buffer_printf(&text, "%s:", experiment->name);
        ARRAY_EACH (run, experiment->runs) {
            buffer_printf(&text, " %zu %s", run->folder, run->label);
            if (run->shares_label)
                buffer_printf(&text, "[%s]", run->worker);
            buffer_printf(&text, "=%s", run->path ? run->path : "(none)");
        }
        buffer_add(&text, "\n");
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void assert_finds(struct fixture *fixture, char *const *operands, const char *expected)
{
    assert_true(find(fixture, operands));
    assert_experiments(fixture, expected);
}

static void assert_only_note(const struct fixture *fixture, enum severity severity, const char *expected)
{
    assert_int_equal(fixture->notes.count, 1);
    assert_int_equal(fixture->notes.items[0].severity, severity);
    struct buffer text = {0};
    finding_write(&fixture->notes.items[0], &text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void assert_refused(struct fixture *fixture, char *const *operands, const char *cause,
                           const char *remedy)
{
    assert_false(find(fixture, operands));
    assert_string_equal(fixture->error.cause, cause);
    assert_string_equal(fixture->error.remedy, remedy);
}

/* Files */

static void files_are_the_runs_of_one_experiment_named_after_the_first(void **state)
{
    struct fixture *fixture = *state;
    make_files("d", WORDS("b.json.gz", "a.log", "weights.bin"));
    assert_finds(fixture, WORDS("d/b.json.gz", "d/a.log", "d/weights.bin"),
                 "b: 0 b=d/b.json.gz 1 a=d/a.log 2 weights.bin=d/weights.bin\n");
    const struct experiment *experiment = &fixture->experiments.items[0];
    assert_true(experiment->of_files);
    assert_false(experiment->of_workers);
    assert_false(experiment->runs.items[0].found_by_search);
}

static void files_of_one_stem_are_labelled_by_their_folders(void **state)
{
    make_files("old", WORDS("t.json"));
    make_files("new", WORDS("t.json.gz"));
    assert_finds(*state, WORDS("old/t.json", "new/t.json.gz"), "t: 0 old=old/t.json 1 new=new/t.json.gz\n");
}

static void a_dash_is_standard_input_even_beside_a_folder_of_that_name(void **state)
{
    make_files("-", WORDS("t.json"));
    assert_finds(*state, WORDS("-"), "stdin: 0 stdin=-\n");
}

static void standard_input_twice_is_refused(void **state)
{
    assert_refused(*state, WORDS("-", "-"), "standard input can be read only once", "give '-' once");
}

/* Where operands are looked for */

static void an_operand_is_looked_for_here_and_then_under_the_traces(void **state)
{
    make_files("old", WORDS("t.json"));
    make_files("traces/old", WORDS("t.json"));
    make_files("traces/new", WORDS("t.json"));
    assert_finds(*state, WORDS("old", "new"), "t: 0 old=old/t.json 1 new=traces/new/t.json\n");
}

static void an_absolute_or_empty_operand_is_not_looked_for_under_the_traces(void **state)
{
    make_files("traces", WORDS("not-in-the-root.json"));
    assert_false(find(*state, WORDS("/not-in-the-root.json")));
    assert_false(find(*state, WORDS("")));
}

static void an_absent_operand_is_named(void **state)
{
    const char *remedy = "check the path or --traces-dir";
    make_files("old", WORDS("t.json"));
    assert_refused(*state, WORDS("x"), "there is no file or folder 'x', here or under traces", remedy);
    assert_refused(*state, WORDS("old", "x"), "there is no file or folder 'x', here or under traces", remedy);
    assert_refused(*state, WORDS("t", "old", "x"), "there is no folder 'x', here or under traces", remedy);
    assert_refused(*state, WORDS("x", "old/t.json"), "there is no file or folder 'x', here or under traces",
                   remedy);
}

static void folders_and_files_do_not_mix(void **state)
{
    const char *remedy = "give only folders or only files";
    make_files("old", WORDS("t.json"));
    assert_refused(*state, WORDS("old", "old", "old/t.json"),
                   "'old' and 'old/t.json' mix a folder and a file", remedy);
    assert_refused(*state, WORDS("-", "old"), "'-' and 'old' mix a folder and a file", remedy);
}

/* A name and folders */

static void a_name_picks_one_experiment_and_says_nothing_of_other_files(void **state)
{
    struct fixture *fixture = *state;
    make_files("old", WORDS("net.json", "other.json", "README"));
    make_files("new", WORDS("net.pt.trace.json.gz"));
    assert_finds(fixture, WORDS("net", "old", "new"),
                 "net: 0 old=old/net.json 1 new=new/net.pt.trace.json.gz\n");
    assert_int_equal(fixture->notes.count, 0);
    assert_false(fixture->experiments.items[0].of_files);
    assert_false(fixture->experiments.items[0].runs.items[0].found_by_search);
}

static void of_two_files_with_one_stem_the_first_is_used_unless_the_other_is_named(void **state)
{
    struct fixture *fixture = *state;
    make_files("old", WORDS("t.json.gz", "t.json"));
    assert_finds(fixture, WORDS("t", "old"), "t: 0 old=old/t.json\n");
    assert_only_note(fixture, SEVERITY_WARNING, "old holds both t.json and t.json.gz; the first is used");
    assert_finds(fixture, WORDS("t.json.gz", "old"), "t.json.gz: 0 old=old/t.json.gz\n");
    assert_int_equal(fixture->notes.count, 0);
}

static void a_name_that_a_folder_lacks_is_refused_with_what_it_has(void **state)
{
    make_files("old", WORDS("t.json"));
    make_files("new", WORDS("b.json", "a.json"));
    make_folder("empty");
    assert_refused(*state, WORDS("t", "old", "new"),
                   "there is no file or folder 't', nor an experiment of that name in new",
                   "its experiments are: a, b");
    assert_refused(*state, WORDS("t", "empty"),
                   "there is no file or folder 't', nor an experiment of that name in empty",
                   "it holds no traces, so name a folder with .json files");
}

static void a_refusal_lists_twenty_long_names_whole_and_counts_the_rest(void **state)
{
    struct fixture *fixture = *state;
    for (int number = 1; number <= 23; number++) {
        char *name = alloc_printf("an-experiment-with-a-rather-long-name-%d.json", number);
        make_files("old", WORDS(name));
        free(name);
    }
    assert_false(find(fixture, WORDS("t", "old")));
    assert_non_null(strstr(fixture->error.remedy, "name-20 and 3 more"));
    assert_null(strstr(fixture->error.remedy, "..."));
}

/* Folders */

static void folders_give_every_experiment_in_natural_order(void **state)
{
    struct fixture *fixture = *state;
    make_files("old", WORDS("e10.json", "e2.json"));
    make_files("new", WORDS("e2.jsonl", "e1.json.zst"));
    assert_finds(fixture, WORDS("old", "new"),
                 "e1: 0 old=(none) 1 new=new/e1.json.zst\n"
                 "e2: 0 old=old/e2.json 1 new=new/e2.jsonl\n"
                 "e10: 0 old=old/e10.json 1 new=(none)\n");
    assert_int_equal(fixture->notes.count, 0);
    assert_true(fixture->experiments.items[1].runs.items[0].found_by_search);
}

static void hidden_files_and_inner_folders_are_left_out_without_a_note(void **state)
{
    struct fixture *fixture = *state;
    make_files("old", WORDS("t.json", ".hidden.json", ".hidden"));
    make_files("old/inner.json", WORDS("deep.json"));
    assert_finds(fixture, WORDS("old"), "t: 0 old=old/t.json\n");
    assert_int_equal(fixture->notes.count, 0);
}

static void other_files_are_counted_and_the_first_is_named(void **state)
{
    struct fixture *fixture = *state;
    make_files("old", WORDS("t.json", "m.py"));
    assert_true(find(fixture, WORDS("old")));
    assert_only_note(fixture, SEVERITY_NOTE, "old: passed over 1 file not named like a trace (m.py)");
    make_files("old", WORDS("a.py", "z.py"));
    assert_true(find(fixture, WORDS("old")));
    assert_only_note(fixture, SEVERITY_NOTE, "old: passed over 3 files not named like a trace (a.py, ...)");
}

static void logs_are_found_only_when_they_are_asked_for(void **state)
{
    struct fixture *fixture = *state;
    make_files("d", WORDS("a.json", "b.log", "c.txt.gz"));
    assert_finds(fixture, WORDS("d"), "a: 0 d=d/a.json\n");
    fixture->logs = true;
    assert_finds(fixture, WORDS("d"),
                 "a: 0 d=d/a.json\n"
                 "b: 0 d=d/b.log\n"
                 "c: 0 d=d/c.txt.gz\n");
}

static void a_folder_without_traces_is_refused(void **state)
{
    make_files("old", WORDS("t.json"));
    make_files("new", WORDS("m.py"));
    assert_refused(*state, WORDS("old", "new"), "the folder new holds no traces",
                   "name one with .json, .json.gz, .json.zst or .pickle files");
}

/* Workers */

static void each_worker_is_a_run_with_all_its_cycles(void **state)
{
    struct fixture *fixture = *state;
    make_files("job", WORDS("w10.1700000005.pt.trace.json", "w2.1700000009.pt.trace.json",
                            "w2.1700000008.pt.trace.json"));
    assert_finds(fixture, WORDS("job"),
                 "job: 0 job[w2]=job/w2.*.pt.trace.json 0 job[w10]=job/w10.1700000005.pt.trace.json\n");
    assert_true(fixture->experiments.items[0].of_workers);
    assert_int_equal(fixture->experiments.items[0].runs.items[0].files.count, 2);
    assert_int_equal(fixture->notes.count, 0);
}

static void an_only_worker_goes_by_its_folders_label(void **state)
{
    struct fixture *fixture = *state;
    make_files("old", WORDS("w.1700000001.pt.trace.json"));
    make_files("new", WORDS("w.1700000002.pt.trace.json"));
    assert_finds(fixture, WORDS("old", "new"),
                 "old: 0 old=old/w.1700000001.pt.trace.json 1 new=new/w.1700000002.pt.trace.json\n");
    assert_int_equal(fixture->notes.count, 0);
}

static void workers_make_one_experiment_among_the_others(void **state)
{
    make_files("m", WORDS("z.json"));
    make_files("n", WORDS("a.json", "w.1700000001.pt.trace.json"));
    assert_finds(*state, WORDS("m", "n"),
                 "a: 0 m=(none) 1 n=n/a.json\n"
                 "m: 0 m=(none) 1 n=n/w.1700000001.pt.trace.json\n"
                 "z: 0 m=m/z.json 1 n=(none)\n");
}

static void the_workers_experiment_has_the_folders_real_name(void **state)
{
    struct fixture *fixture = *state;
    make_files("job", WORDS("w.1700000001.pt.trace.json"));
    assert_true(find(fixture, WORDS("job/.")));
    assert_string_equal(fixture->experiments.items[0].name, "job");
}

/* The user's labels */

/* Three runs from two folders. */
static void find_two_jobs(struct fixture *fixture)
{
    make_files("o", WORDS("a.1700000001.pt.trace.json", "b.1700000001.pt.trace.json"));
    make_files("n", WORDS("a.1700000001.pt.trace.json"));
    assert_true(find(fixture, WORDS("o", "n")));
}

static void a_label_for_each_folder_keeps_the_workers_names(void **state)
{
    find_two_jobs(*state);
    assert_true(apply_labels(*state, WORDS("x", "y")));
    assert_experiments(*state, "o: 0 x[a]=o/a.1700000001.pt.trace.json 0 x[b]=o/b.1700000001.pt.trace.json 1 "
                               "y=n/a.1700000001.pt.trace.json\n");
}

static void a_label_for_each_run_replaces_the_workers_names(void **state)
{
    find_two_jobs(*state);
    assert_true(apply_labels(*state, WORDS("x", "y", "z")));
    assert_experiments(*state, "o: 0 x=o/a.1700000001.pt.trace.json 0 y=o/b.1700000001.pt.trace.json 1 "
                               "z=n/a.1700000001.pt.trace.json\n");
}

static void labels_reach_every_experiment_and_none_change_nothing(void **state)
{
    struct fixture *fixture = *state;
    make_files("d", WORDS("a.json", "b.json"));
    assert_true(find(fixture, WORDS("d")));
    assert_true(runs_apply_labels(&fixture->experiments, NULL, 0, &fixture->error));
    assert_experiments(fixture, "a: 0 d=d/a.json\nb: 0 d=d/b.json\n");
    assert_true(apply_labels(fixture, WORDS("x")));
    assert_experiments(fixture, "a: 0 x=d/a.json\nb: 0 x=d/b.json\n");
}

static void any_other_number_of_labels_is_refused(void **state)
{
    struct fixture *fixture = *state;
    find_two_jobs(fixture);
    assert_false(apply_labels(fixture, WORDS("x")));
    assert_false(apply_labels(fixture, WORDS("w", "x", "y", "z")));
    assert_string_equal(fixture->error.cause, "there are 4 of --label for 3 runs");
    assert_string_equal(fixture->error.remedy, "give it once for each run, or once for each folder");
}

/* Pipes, and paths that hide a name */

static void a_pipe_in_a_folder_is_passed_over_whatever_its_name(void **state)
{
    struct fixture *fixture = *state;
    make_files("d", WORDS("t.json"));
    assert_int_equal(mkfifo("d/pipe.json", S_IRUSR | S_IWUSR), 0);
    assert_finds(fixture, WORDS("d"), "t: 0 d=d/t.json\n");
    assert_int_equal(fixture->notes.count, 1);
    assert_non_null(strstr(fixture->notes.items[0].cause, "pipe.json"));
}

static void a_source_folder_does_not_hide_the_experiment_of_its_name(void **state)
{
    make_files("model", WORDS("net.py"));
    make_files("current", WORDS("model.json", "other.json"));
    assert_finds(*state, WORDS("model", "current"), "model: 0 current=current/model.json\n");
}

/* Files of ranks */

static void files_of_ranks_are_experiments_unless_they_are_declared_one_job(void **state)
{
    struct fixture *fixture = *state;
    make_files("j", WORDS("rank10.json", "rank2.json"));
    assert_finds(fixture, WORDS("j"), "rank2: 0 j=j/rank2.json\nrank10: 0 j=j/rank10.json\n");
    fixture->ranks = RANKS_ALWAYS;
    const char *job = "j: 0 j[rank2]=j/rank2.json 0 j[rank10]=j/rank10.json\n";
    assert_finds(fixture, WORDS("j"), job);
    assert_finds(fixture, WORDS("j/rank10.json", "j/rank2.json"), job);
    assert_refused(fixture, WORDS("rank2", "j"),
                   "--ranks makes one job of all files in a folder, but 'rank2' is no folder of traces",
                   "give only folders, or only files");
}

static void folders_that_share_no_name_are_jobs_where_that_is_allowed(void **state)
{
    struct fixture *fixture = *state;
    fixture->ranks = RANKS_IF_NO_NAME_IS_SHARED;
    make_files("o", WORDS("a.json", "b.json"));
    make_files("n", WORDS("c.json"));
    assert_finds(fixture, WORDS("o", "n"), "o: 0 o[a]=o/a.json 0 o[b]=o/b.json 1 n=n/c.json\n");
    assert_finds(fixture, WORDS("o"), "a: 0 o=o/a.json\nb: 0 o=o/b.json\n");
    make_files("n", WORDS("a.json"));
    assert_finds(fixture, WORDS("o", "n"),
                 "a: 0 o=o/a.json 1 n=n/a.json\n"
                 "b: 0 o=o/b.json 1 n=(none)\n"
                 "c: 0 o=(none) 1 n=n/c.json\n");
}

/* The choice of a cycle */

/* The worker a has the cycles 1, 2 and 3, and b only the last two. */
static void find_three_cycles(struct fixture *fixture)
{
    make_files("j/it_5", WORDS("a.json"));
    make_files("j/it_10", WORDS("a.json", "b.json"));
    make_files("j/it_15", WORDS("a.json", "b.json"));
    assert_true(find(fixture, WORDS("j")));
}

static void assert_chosen(struct fixture *fixture, struct cycle_choice choice, const char *expected)
{
    find_three_cycles(fixture);
    assert_true(runs_choose_cycle(&fixture->experiments, choice, &fixture->error));
    assert_experiments(fixture, expected);
}

static void each_run_keeps_only_the_chosen_cycle(void **state)
{
    struct fixture *fixture = *state;
    assert_chosen(fixture, (struct cycle_choice){.kind = CYCLE_ALL},
                  "j: 0 j[a]=j/it_*/a.json 0 j[b]=j/it_*/b.json\n");
    assert_chosen(fixture, (struct cycle_choice){.kind = CYCLE_FIRST},
                  "j: 0 j[a]=j/it_5/a.json 0 j[b]=j/it_10/b.json\n");
    assert_chosen(fixture, (struct cycle_choice){.kind = CYCLE_LAST},
                  "j: 0 j[a]=j/it_15/a.json 0 j[b]=j/it_15/b.json\n");
    assert_chosen(fixture, (struct cycle_choice){.kind = CYCLE_NUMBERED, .number = 2},
                  "j: 0 j[a]=j/it_10/a.json 0 j[b]=j/it_10/b.json\n");
    assert_int_equal(fixture->experiments.items[0].runs.items[0].unread.count, 2);
}

/* A worker that lacks it may turn out to be idle, which only reading it shows. */
static void a_cycle_is_refused_at_once_only_if_no_worker_has_it(void **state)
{
    struct fixture *fixture = *state;
    find_three_cycles(fixture);
    struct cycle_choice choice = {.kind = CYCLE_NUMBERED, .number = 1};
    assert_true(runs_choose_cycle(&fixture->experiments, choice, &fixture->error));
    assert_int_equal(fixture->experiments.items[0].runs.items[0].missing_cycle, 0);
    assert_int_equal(fixture->experiments.items[0].runs.items[1].missing_cycle, 1);

    find_three_cycles(fixture);
    choice.number = 4;
    assert_false(runs_choose_cycle(&fixture->experiments, choice, &fixture->error));
    assert_string_equal(fixture->error.cause, "j/it_*/a.json: it has no cycle 4");
    assert_string_equal(fixture->error.remedy, "cycles count from 1, and its last file is cycle 3");
}

static void a_run_without_files_needs_no_cycle(void **state)
{
    struct fixture *fixture = *state;
    make_files("o", WORDS("a.json"));
    make_files("n", WORDS("b.json"));
    assert_true(find(fixture, WORDS("o", "n")));
    assert_true(
        runs_choose_cycle(&fixture->experiments, (struct cycle_choice){.kind = CYCLE_LAST}, &fixture->error));
    assert_experiments(fixture, "a: 0 o=o/a.json 1 n=(none)\nb: 0 o=(none) 1 n=n/b.json\n");
}

#define IN_EMPTY_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_empty_folder, remove_folder)

UNIT_SUITE(runs)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(files_are_the_runs_of_one_experiment_named_after_the_first),
        IN_EMPTY_FOLDER(files_of_one_stem_are_labelled_by_their_folders),
        IN_EMPTY_FOLDER(a_dash_is_standard_input_even_beside_a_folder_of_that_name),
        IN_EMPTY_FOLDER(standard_input_twice_is_refused),
        IN_EMPTY_FOLDER(an_operand_is_looked_for_here_and_then_under_the_traces),
        IN_EMPTY_FOLDER(an_absolute_or_empty_operand_is_not_looked_for_under_the_traces),
        IN_EMPTY_FOLDER(an_absent_operand_is_named),
        IN_EMPTY_FOLDER(folders_and_files_do_not_mix),
        IN_EMPTY_FOLDER(a_name_picks_one_experiment_and_says_nothing_of_other_files),
        IN_EMPTY_FOLDER(of_two_files_with_one_stem_the_first_is_used_unless_the_other_is_named),
        IN_EMPTY_FOLDER(a_name_that_a_folder_lacks_is_refused_with_what_it_has),
        IN_EMPTY_FOLDER(a_refusal_lists_twenty_long_names_whole_and_counts_the_rest),
        IN_EMPTY_FOLDER(folders_give_every_experiment_in_natural_order),
        IN_EMPTY_FOLDER(hidden_files_and_inner_folders_are_left_out_without_a_note),
        IN_EMPTY_FOLDER(other_files_are_counted_and_the_first_is_named),
        IN_EMPTY_FOLDER(logs_are_found_only_when_they_are_asked_for),
        IN_EMPTY_FOLDER(a_folder_without_traces_is_refused),
        IN_EMPTY_FOLDER(each_worker_is_a_run_with_all_its_cycles),
        IN_EMPTY_FOLDER(an_only_worker_goes_by_its_folders_label),
        IN_EMPTY_FOLDER(workers_make_one_experiment_among_the_others),
        IN_EMPTY_FOLDER(the_workers_experiment_has_the_folders_real_name),
        IN_EMPTY_FOLDER(a_label_for_each_folder_keeps_the_workers_names),
        IN_EMPTY_FOLDER(a_label_for_each_run_replaces_the_workers_names),
        IN_EMPTY_FOLDER(labels_reach_every_experiment_and_none_change_nothing),
        IN_EMPTY_FOLDER(any_other_number_of_labels_is_refused),
        IN_EMPTY_FOLDER(a_pipe_in_a_folder_is_passed_over_whatever_its_name),
        IN_EMPTY_FOLDER(a_source_folder_does_not_hide_the_experiment_of_its_name),
        IN_EMPTY_FOLDER(files_of_ranks_are_experiments_unless_they_are_declared_one_job),
        IN_EMPTY_FOLDER(folders_that_share_no_name_are_jobs_where_that_is_allowed),
        IN_EMPTY_FOLDER(each_run_keeps_only_the_chosen_cycle),
        IN_EMPTY_FOLDER(a_cycle_is_refused_at_once_only_if_no_worker_has_it),
        IN_EMPTY_FOLDER(a_run_without_files_needs_no_cycle),
    };
    return cmocka_run_group_tests_name("runs", tests, NULL, NULL);
}
