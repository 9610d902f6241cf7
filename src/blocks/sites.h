/* sites.h - where in the program each block was allocated.
 *
 * A site is a stack of frames: Python calls, modules and operators. Each distinct one is kept once, as its
 * innermost frame and the site around that, so a block needs only a number.
 *
 * Steps and annotations are kept apart from the sites, in the same way. A program may name each of its steps
 * or requests, and its code would otherwise become a new site every time.
 *
 * Memory follows the distinct sites, the spans that are open at once and the optimizers' steps. */
#ifndef TRACEPEAK_BLOCKS_SITES_H
#define TRACEPEAK_BLOCKS_SITES_H

#include "base/names.h"
#include "blocks/block.h"
#include "blocks/forward_calls.h"
#include "blocks/methods.h"
#include "model/forward_passes.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PHASE_OLDER "(before the history)"

enum frame_kind {
    FRAME_OPERATOR,   /* aten::mm */
    FRAME_HELPER,     /* an operator that only fetches memory, such as aten::empty */
    FRAME_NODE,       /* an operator that is the autograd engine at work */
    FRAME_USER_CALL,  /* train.py(41): step */
    FRAME_INTERNAL,   /* a call within PyTorch or the interpreter */
    FRAME_SKIPPED,    /* a call in generated code, or one that the user skips; no site has it */
    FRAME_MODULE,     /* nn.Module: Linear_3, or a statement that names one */
    FRAME_LAUNCH,     /* cudaMalloc */
    FRAME_STEP,       /* ProfilerStep#7 */
    FRAME_ANNOTATION, /* a named range, or a span of no known category */
};

struct frame {
    struct slice name; /* without what would tell one step or one build from the next */
    enum frame_kind kind;
    uint32_t thread; /* of a step */
};

/* Outermost first. */
typedef ARRAY(struct frame) frame_list;

/* The site, and the annotations, of an event that has none. */
enum { NO_FRAMES = 0 };

/* Each name is the number of one of the trace's, or NAME_NONE. */
struct site {
    int64_t largest_block; /* of those that have just this site; 0 if there is none */

    uint32_t parent;  /* the site around its innermost frame */
    uint32_t name;    /* of that frame */
    uint32_t depth;   /* the number of its frames */
    uint32_t outline; /* the same for sites that differ only in PyTorch's own calls, which few logs keep */

    uint32_t op;        /* the innermost operator that is no mere helper, or else the outermost helper */
    uint32_t outer_op;  /* the outermost operator */
    uint32_t user_call; /* the innermost Python call outside PyTorch */
    /* The module and the call that its blocks belong to. They are the innermost ones, but a node of the
     * backward pass stands for those of its forward operator. */
    uint32_t module;
    uint32_t call;
    bool module_is_of_node;
    bool call_is_of_node;

    bool is_wrapper; /* the frame is one that pytorch_is_wrapper_phase accepts */
    uint8_t kind;    /* of the frame: an enum frame_kind */
};

/* One step or annotation, and through `parent` those around it. */
struct annotation {
    uint32_t parent;
    uint32_t text;  /* in the sites' `texts` */
    uint32_t depth; /* how many of a site's frames lie around it */
    enum frame_kind kind;
    uint32_t thread; /* of a step; 0 for an annotation, which is the same on any */
};

/* The sites of one trace, which they borrow. Empty when zeroed. */
struct sites {
    const struct trace *trace;
    ARRAY(struct site) list; /* by number */
    ARRAY(struct annotation) annotations;
    struct names texts;                   /* of phases and annotations */
    struct forward_passes forward_passes; /* as far as the finder has swept */
    struct methods methods;               /* empty until the finder is closed */
    module_call_list calls;               /* of site_finder_list_calls; whole once the finder is closed */
    call_tensor_list tensors;             /* of those calls */
};

/* Shell patterns, which are borrowed, for Python frames that are to count as PyTorch's own. */
struct frame_skips {
    char *const *patterns;
    size_t count;
};

/* Sets `frames` to the whole stack of that location. The names are valid until a finder next adds a text. */
void sites_list_frames(const struct sites *sites, struct location location, frame_list *frames);

/* One of the trace's names as it is shown, which for a module's method is with its class. */
static inline struct slice sites_name(const struct sites *sites, uint32_t name)
{
    return methods_name(&sites->methods, sites->trace, name);
}

static inline struct slice sites_phase(const struct sites *sites, struct location location)
{
    return names_slice(&sites->texts, location.phase);
}

/* Leaves them empty. */
void sites_free(struct sites *sites);

/* Finds the locations of memory events, in one sweep over the host spans. */
struct site_finder;

/* It adds to the empty `sites`. PyTorch's own Python calls are most of a stack and only `--by stack` shows
 * them, so they count only with `keeps_internal_calls`. The trace must have been read with WANT_BLOCKS. Only
 * the kinds of span that were read become frames, and nodes know their forward operators only with
 * WANT_SEQUENCES. If the trace's store fails, frames go missing and trace_check says why. */
struct site_finder *site_finder_open(struct trace *trace, struct frame_skips skips, bool keeps_internal_calls,
                                     struct sites *sites);

/* Has the calls of modules that start in `range` listed. Call it before any event is asked about. */
void site_finder_list_calls(struct site_finder *finder, struct time_range range);

/* What was running at a memory event. Times must not fall from one call of these two to the next. */
struct location site_finder_location(struct site_finder *finder, const struct record *event);

/* The same with only the phase, which is cheaper and adds no site. */
struct location site_finder_phase(struct site_finder *finder, const struct record *event);

/* How many spans were open around the event that was asked about last, which this must be. */
size_t site_finder_depth(const struct site_finder *finder, const struct record *event);

/* About the bytes that the sites take, with the finder's index of them. */
size_t site_finder_size(const struct site_finder *finder);

void site_finder_close(struct site_finder *finder);

#endif
