/* functions.h - the Python functions of one run, with what helps to recognise each in another run.
 * A profiler's frame has the line of its `def`. A snapshot's has the line that was running, so one function
 * is listed once for each such line. Time follows the trace's names and its sites. */
#ifndef TRACEPEAK_BLOCKS_FUNCTIONS_H
#define TRACEPEAK_BLOCKS_FUNCTIONS_H

#include "base/names.h"
#include "blocks/owners.h"

/* What a line does. An edit elsewhere in its file changes none of this. A set has the bits that the hashes of
 * its members pick. All is 0 for a function that allocates nothing. */
struct behaviour {
    uint64_t callers;
    uint64_t callees;      /* Python functions outside PyTorch */
    uint64_t operators;    /* those that it calls itself */
    int64_t largest_block; /* that it allocates, or that anything under it does */
};

/* The texts are numbers in the list's `texts`. */
struct function {
    uint32_t file;
    uint32_t name;         /* "forward" */
    uint32_t module_class; /* NAME_NONE unless it is a module's method */
    int64_t line;
    struct behaviour behaviour;
};

/* Empty when zeroed. It borrows nothing from the trace. */
struct functions {
    struct names frames;         /* as owners have them: "model.py(62): Attention.forward" */
    ARRAY(struct function) list; /* by the numbers of those */
    struct names texts;
};

/* Fills the empty `functions` with each Python frame that can be a part of an owner's name under that
 * grouping. One that allocated nothing is listed too, since it shows how far the lines around it moved. */
void functions_list(const struct sites *sites, enum grouping by, struct functions *functions);

/* Leaves the list empty. */
void functions_free(struct functions *functions);

#endif
