/* trace.h - a trace that has been read: its records in time order, and what is known of it as a whole.
 * It is the same for every format; model/builder.h fills it. Memory follows the number of distinct
 * names, devices and steps, since the records are in stores. Several threads may sweep it at once, but all
 * else is for one at a time. Times are nanoseconds on the trace's clock. */
#ifndef TRACEPEAK_MODEL_TRACE_H
#define TRACEPEAK_MODEL_TRACE_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/finding.h"
#include "base/names.h"
#include "base/unknown.h"
#include "model/allocator.h"
#include "model/cycle.h"
#include "model/damage.h"
#include "model/device.h"
#include "model/extent.h"
#include "model/lacks.h"
#include "model/pytorch.h"
#include "model/segments.h"
#include "model/thread.h"
#include "model/wants.h"
#include "store/record.h"
#include "store/store.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Older memory: what the devices' allocators held before the first event, where a file tells more of that
 * than its size. Empty when zeroed. */

struct older_block {
    uint64_t address;
    int64_t size;
    int64_t requested; /* what the program asked for; may be UNKNOWN */
    uint32_t stack;    /* that allocated it; NAME_NONE if that is not known */
    uint16_t device;
    bool is_pending; /* it is freed, and so no part of the level, but cannot be used again yet */
};

struct older_segment {
    struct segment segment;
    uint16_t device;
};

struct older_memory {
    ARRAY(struct older_block) blocks;
    ARRAY(struct older_segment) segments;
};

/* Memory events carry stacks in a trace whose spans do not show who allocated.
 * Each distinct one is kept once. Empty when zeroed. */

enum carried_kind {
    CARRIED_CALL,     /* model.py(54): forward */
    CARRIED_OPERATOR, /* aten::mm */
    CARRIED_NODE,     /* MulBackward0: the autograd engine at work */
};

struct carried_frame {
    uint32_t name; /* among the trace's names */
    enum carried_kind kind;
};

typedef ARRAY(struct carried_frame) carried_frame_list;

struct carried_stack {
    size_t first; /* its place in `frames`, where it stands outermost first */
    size_t count;
    bool in_backward;
    bool in_optimizer; /* in its step */
    bool in_model;     /* in a forward pass, which a backward pass may run again */
    enum purpose purpose;
};

struct stacks {
    carried_frame_list frames;
    ARRAY(struct carried_stack) list; /* by number */
    struct names packages; /* the installed ones that calls lie in, as the calls' paths start with them */
};

/* The trace */

/* Starts the names of the steps that a trace is given where the profiler marked none. */
#define IMPLIED_STEP "Step#"

/* What a trace has, of the parts that were wanted. Analyses ask this, and not which format it came from. */
struct trace_contents {
    /* PyTorch's, or spans of no known category; nodes of a backward pass alone do not count. */
    bool operators;
    bool frames;                    /* Python calls; those that a small export keeps do not count */
    bool shapes;                    /* operators' input shapes */
    bool gpu_work;                  /* kernels, copies or fills */
    bool launches;                  /* calls into the GPU's runtime */
    bool shared;                    /* the device that trace_add_shared_device adds */
    bool stacks;                    /* each memory event carries one in place of its thread */
    bool layout;                    /* `older` and the records tell where each segment and block lies */
    bool no_clock;                  /* its times only count its records, and mean nothing to the user */
    bool implied_steps;             /* its steps are those of optimizer_steps_imply */
    bool counters;                  /* its devices are counters, so it has levels but no blocks */
    bool work_of_several_processes; /* their steps, operators or launches */
    /* The trace is one of several processes of a file, whose GPU work it lacks: nothing tells whose it was.
     */
    bool unassigned_gpu_work;
};

/* Who wrote a trace, as far as it shows. */
enum producer {
    PRODUCER_OTHER,
    PRODUCER_PYTORCH,
    PRODUCER_PYTORCH_WITH_MEMORY, /* the trace says that profile_memory was on */
    PRODUCER_RECORD,              /* `tracepeak record`, which names the layers and lacks no weights */
};

/* The first member of a struct in which a reader keeps what only its own format has a use for. */
struct trace_extras {
    void (*release)(struct trace_extras *extras); /* frees the whole struct */
};

/* Empty when zeroed. */
struct trace {
    struct trace_contents has;
    int64_t rank;           /* in a distributed job; UNKNOWN if the trace does not say */
    int64_t world_size;     /* the number of ranks in that job; likewise */
    char *host;             /* the machine's name; NULL if the trace does not say */
    int64_t clock_base;     /* the trace's clock plus this is the one that all files share */
    int64_t event_count;    /* of all kinds, kept or not */
    int64_t unranked_spans; /* spans of no known category, in a trace that also has PyTorch's operators */
    int64_t async_spans;    /* which are never kept; 0 unless spans were wanted */
    bool has_endless_spans; /* the lengths of those that are kept cannot be added up in 64 bits */
    int64_t recorded_steps; /* as a recording states them; 0 for any other file */
    enum producer producer;
    bool is_snapshot; /* it is an allocator's history, which times no operator and has no other events */
    struct names listed_counters; /* NAME:KEY of some that it has, unless it has PyTorch's memory events */
    finding_list notes;           /* the reader's */
    unsigned lacks;               /* those that the reader has seen */
    int64_t cut_until; /* a span that starts no later may have lost its start; UNKNOWN if none has */

    /* Records refer to these by number. */
    struct names names;
    struct names shapes;
    struct names threads;
    ARRAY(struct device) devices;
    uint16_t shared_device; /* its number, if the trace has it */

    struct stacks stacks;
    struct older_memory older;
    struct allocator_info allocator; /* empty unless it has the layout */

    struct names processes; /* those that its memory events name */
    cycle_list cycles;      /* empty unless it was joined from a worker's files */
    restart_list restarts;  /* one for each device in each cycle but the first */
    /* See restarts.h. Each is its place among the memory events and restarts in time order, from 1. */
    ARRAY(uint64_t) stale_frees;

    record_list steps;    /* by start */
    struct extent memory; /* of allocations and frees; without any, of each device's first failed request */
    struct extent work;   /* of all spans that are work, kept or not */

    /* The rest is for the functions below. */
    struct store memory_events;
    struct store host_spans;
    struct store gpu_spans;
    struct store loop_spans;
    struct damage damage;
    uint32_t main_thread;
    bool marks_operators;        /* the file tells PyTorch's operators from other spans */
    struct trace_extras *extras; /* may be NULL */
};

/* Whether all sweeps so far have seen all their records; if not, it fills `error`. Call it before any result
 * of a sweep is used. */
bool trace_check(const struct trace *trace, struct error *error);

/* Frees what the trace holds, and leaves it empty. Its cursors must be closed. */
void trace_free(struct trace *trace);

/* Each gives a cursor over those records in time order, which the caller closes. */
struct cursor *trace_open_memory_events(struct trace *trace);
struct cursor *trace_open_host_spans(struct trace *trace);
struct cursor *trace_open_gpu_spans(struct trace *trace);

/* Likewise over those few of the host spans that are steps, phases, nodes of a backward pass or frames with a
 * purpose. */
struct cursor *trace_open_loop_spans(struct trace *trace);

/* Gives the trace the device "shared", unless it has it. It has no events of its own. */
void trace_add_shared_device(struct trace *trace);

/* The CPU among the trace's devices, or NULL. */
const struct device *trace_find_cpu(const struct trace *trace);

/* Whether an accelerator has any memory event. */
bool trace_has_gpu_memory(const struct trace *trace);

/* The N of one of its steps, ProfilerStep#N; UNKNOWN if it is too large. */
int64_t trace_step_number(const struct trace *trace, const struct record *step);

/* The number of the cycle that `time` lies in or after; UNKNOWN unless the trace has several. */
int64_t trace_cycle_number(const struct trace *trace, int64_t time);

/* Time zero: the first memory event, or without one the start of the work. */
int64_t trace_origin(const struct trace *trace);

/* The thread of the first step. Without steps, that of the first operator or annotation; without those, that
 * of the first span of no known category; and else 0. */
uint32_t trace_main_thread(const struct trace *trace);

/* The thread of a memory event. One that carries a stack counts as the main thread's. */
static inline uint32_t trace_thread_of(const struct trace *trace, const struct record *event)
{
    return trace->has.stacks ? trace->main_thread : event->thread;
}

/* Returns false and fills `error` if the trace has no clock. `option` is what needs one. */
bool trace_require_clock(const struct trace *trace, const char *option, struct error *error);

/* Returns false and fills `error` if the trace's memory is counters. `need` ends "... which NEED". */
bool trace_require_blocks(const struct trace *trace, const char *need, struct error *error);

/* The name of the thread with that number, borrowed from the trace. */
struct thread_name trace_thread_name(const struct trace *trace, uint32_t thread);

/* The first process that its memory events name, or else that of its main thread. It is borrowed from the
 * trace, and empty if there is neither. */
struct slice trace_process(const struct trace *trace);

/* By thread: the number of its process, or NAME_NONE if that has no memory events. All are 0 unless several
 * processes have some. The caller frees the result. */
uint32_t *trace_find_processes(const struct trace *trace);

/* Whether the span is one of PyTorch's operators or, in a trace without those, of no known category.
 * A step never is. */
bool trace_is_operator(const struct trace *trace, const struct record *span);

/* Whether the span is a part of a backward pass: a node, or what FSDP does after the last one. */
bool trace_is_backward(const struct trace *trace, const struct record *span);

/* Whether its steps are spans of the trace, and so can be timed. A profiler's trace without a schedule is
 * timed as a whole, since its first implied step has the program's set-up in it. */
static inline bool trace_has_step_spans(const struct trace *trace)
{
    return trace->steps.count > 0 && (trace->is_snapshot || !trace->has.implied_steps);
}

/* Valid UTF-8, borrowed from the trace. */
static inline const char *trace_span_name(const struct trace *trace, const struct record *span)
{
    return names_text(&trace->names, span->span.name);
}

/* Whether every memory event was read. */
bool trace_is_complete(const struct trace *trace);

/* Appends a warning for each kind of damage. Returns whether there was any that --strict refuses. */
bool trace_describe_damage(const struct trace *trace, finding_list *findings);

/* Whether the device's sizes are what its allocator gave, and not what the program asked for. */
static inline bool trace_hides_requests(const struct trace *trace, size_t device)
{
    return !trace->is_snapshot && device_is_accelerator(trace->devices.items[device].key);
}

#endif
