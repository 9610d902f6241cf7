/* job.h - reading one run. Jobs run on any thread or process, and print nothing. */
#ifndef TRACEPEAK_CLI_JOB_H
#define TRACEPEAK_CLI_JOB_H

#include "cli/session.h"
#include "read/formats.h"

enum job_state { JOB_MISSING, JOB_FAILED, JOB_PASSED_OVER, JOB_DONE };

/* Plain data, so that it can be copied between processes. */
struct job_facts {
    enum job_state state;
    bool complete;
    bool unselected; /* --device matched none of its devices, as `error` says */
    int64_t rank, events;
    struct error error;
};

struct job {
    const struct experiment *experiment;
    const struct run *run;
    size_t threads;
    struct job_facts facts;
    struct summary summary;
    finding_list notes;
    char *label;  /* set once the ranks are known */
    void *result; /* the command's own, zeroed at first */
};

/* A run while it is open. Zero it first, and call job_close in any case. */
struct reading {
    struct source *source;
    struct read_options options;
    struct trace trace;
    struct window window;
};

/* The run's path for messages. */
const char *job_source_name(const struct job *job);

bool job_open(const struct session *session, struct job *job, bool rewindable, struct reading *reading,
              struct error *error);
/* Reads what is wanted and what the window needs, opening the run if need be. With `needs_memory`, a
 * trace without memory events is refused, and the job gets its summary. */
bool job_load(const struct session *session, struct job *job, unsigned wants, bool needs_memory,
              struct reading *reading, struct error *error);
/* Turns the job's first warning into the error of --strict, and returns false. */
bool job_refuse_damage(struct job *job, struct error *error);
void job_close(struct reading *reading);

#endif
