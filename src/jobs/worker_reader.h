/* worker_reader.h - reads a run's files, and gives a trace for each process in them, with its cycles joined.
 * That is nearly always one. There are more where a program was run again under the same worker's name, and
 * where ranks were merged into one file, which then costs a sweep for each.
 * One file is open at a time, and no more than three traces. One thread at a time. */
#ifndef TRACEPEAK_JOBS_WORKER_READER_H
#define TRACEPEAK_JOBS_WORKER_READER_H

#include "base/error.h"
#include "formats/options.h"
#include "input/source.h"
#include "jobs/experiment.h"
#include "model/split.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a trace came from. */
struct worker_origin {
    size_t first_file; /* its place among the run's files */
    size_t file_count;
    bool is_part;         /* those files hold other processes too */
    size_t process_count; /* of all in them, if it is a part */
};

/* To start a reader, set the first four members and zero the rest. */
struct worker_reader {
    const struct run *run; /* it must have files */
    struct source_options source_options;
    struct read_options options;
    bool keeps_merged; /* a file of several processes is given whole */

    struct source *source; /* of the file read last or opened next; callers may read it */
    size_t next_file;
    struct trace ahead; /* the file before `next_file`, if `has_ahead` */
    bool has_ahead;
    struct trace merged; /* of which the processes from `next_process` on are still to be given */
    struct split *split; /* of `merged` */
    struct worker_origin merged_origin;
    uint32_t next_process;
};

/* Opens the source of a run of one file, for a look at its head before the trace is read. Returns false and
 * fills `error` on failure. */
bool worker_reader_open_source(struct worker_reader *reader, struct error *error);

/* Whether worker_reader_next has more to give. */
bool worker_reader_has_more(const struct worker_reader *reader);

/* Fills the empty `trace` with the next process; the caller frees it in either case. A cycle that cannot be
 * read is left out, with an error among the trace's damage. Returns false and fills `error` if no cycle can
 * be read, if they cannot be joined, or if they have too many processes; the reader then has nothing more. */
bool worker_reader_next(struct worker_reader *reader, struct trace *trace, struct worker_origin *origin,
                        struct error *error);

/* Whether the files that --cycle left out of the run are of its own process, as far as its earliest and its
 * latest file tell. It reads those two. */
bool worker_reader_is_one_recording(const struct worker_reader *reader);

/* Frees what the reader holds. */
void worker_reader_close(struct worker_reader *reader);

#endif
