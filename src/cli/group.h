/* group.h - the jobs of one experiment, and running a command over all experiments.
 * Runs are read side by side, but everything is reported in their order, so -j changes no output. */
#ifndef TRACEPEAK_CLI_GROUP_H
#define TRACEPEAK_CLI_GROUP_H

#include "cli/job.h"

/* Past this many, runs are taken for the ranks of one job. */
enum { MANY_RUNS = 8 };

struct group {
    const struct experiment *experiment;
    struct job *jobs;
    ARRAY(struct job *) runs; /* those to show, in order; none if the experiment failed */
    size_t left_out;
    /* Beside an accelerator, the CPU stays under 1 MiB in every run. */
    bool minor_cpu;
    int64_t cpu_peak;
};

/* How a command takes an experiment's runs. */
enum kinship {
    RUNS_AGAINST_FIRST, /* they keep their order */
    RUNS_BY_RANK,       /* files may be put in the order of their ranks */
    RUNS_APART,         /* the failure of one does not touch the others */
};

struct method {
    size_t result_size;
    enum kinship kinship;
    /* On any thread. It opens the reading, which the caller closes. */
    bool (*analyse)(const struct session *session, struct job *job, struct reading *reading,
                    struct error *error);
    /* In order, for each experiment that has runs to show. */
    void (*present)(struct session *session, struct group *group);
    /* Frees what a result holds; may be NULL. */
    void (*release)(struct job *job);
};

/* Reads, reports and presents every experiment. */
void group_run_all(struct session *session, const struct method *method);

/* The steps of group_run_all, for a command that orders them itself. groups_open starts the progress
 * line, and groups_present ends it and frees the groups. */
struct group *groups_open(struct session *session, const struct method *method, bool counts_experiments);
void groups_read(const struct session *session, const struct method *method, struct group *groups,
                 size_t count, size_t threads);
void group_arrange(const struct session *session, const struct method *method, struct group *group);
void groups_present(struct session *session, const struct method *method, struct group *groups);

/* Whether text and Markdown leave the device to group_note_minor_cpu. */
bool group_hides(const struct session *session, const struct group *group,
                 const struct device_summary *device);
void group_note_minor_cpu(struct session *session, const struct group *group);
/* "EXPERIMENT: RUN, DEVICE" as a heading, with a mark on an incomplete run. `device` may be NULL. */
void group_heading(struct session *session, const struct job *job, const char *device);
/* What a picture says of incomplete or missing runs, or NULL. The caller frees it. */
char *group_caveat(const struct group *group);

#define RUN_COLUMNS                                                                                          \
    {"experiment", "experiment", COLUMN_TEXT},                                                               \
    {                                                                                                        \
        "run", "run", COLUMN_TEXT                                                                            \
    }
#define RUN_CELLS(job) TEXT((job)->experiment->name), TEXT((job)->label)
#define COMPLETE_COLUMN                                                                                      \
    {                                                                                                        \
        "complete", "complete", COLUMN_FLAG                                                                  \
    }
#define COMPLETE_CELL(job) INTEGER((job)->facts.complete)

#endif
