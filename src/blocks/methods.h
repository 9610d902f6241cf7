/* methods.h - finds which Python functions are the `forward` of a module, and names them with its class.
 *
 * The profiler writes a module's call as one frame and its functions as others, which have no class. The
 * module's own method is the first `forward` that its call reaches, through any hooks and decorators. A later
 * one belongs to a base class or to another object. A function that serves several classes is inherited from
 * one that the trace does not name, so it keeps its plain name.
 *
 * It is shown the Python frames in order. Memory follows the trace's names and the modules that are open. */
#ifndef TRACEPEAK_BLOCKS_METHODS_H
#define TRACEPEAK_BLOCKS_METHODS_H

#include "base/map.h"
#include "base/names.h"
#include "model/trace.h"

/* Empty when zeroed. */
struct methods {
    struct names names; /* "model.py(62): Attention.forward" */
    struct map numbers; /* of those, by the number of the trace's name */
};

/* The trace's name of that number, with its class if it has one. */
struct slice methods_name(const struct methods *methods, const struct trace *trace, uint32_t name);

/* Fills the empty `methods` in a pass of its own over the host spans. */
void methods_find(struct trace *trace, struct methods *methods);

/* Leaves them empty. */
void methods_free(struct methods *methods);

/* Finds them within a pass that the caller makes anyway. */
struct method_finder;

struct method_finder *method_finder_open(const struct trace *trace);

/* Takes the next Python frame. If that is a module's own method, it returns the name of the module's frame,
 * and otherwise NAME_NONE. */
uint32_t method_finder_add(struct method_finder *finder, const struct record *frame);

/* Fills the empty `methods`, and frees the finder. */
void method_finder_close(struct method_finder *finder, struct methods *methods);

#endif
