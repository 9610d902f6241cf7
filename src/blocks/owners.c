#include "blocks/owners.h"

#include "base/order.h"
#include "base/text_match.h"
#include "blocks/roles.h"
#include "model/pytorch.h"
#include "model/wants.h"

#include <stdlib.h>
#include <string.h>

/* Choosing a grouping */

unsigned grouping_wants(enum grouping by)
{
    unsigned wants = WANT_BLOCKS | WANT_STEPS | WANT_PHASES | WANT_OPERATORS | WANT_BACKWARD;
    /* Python calls are most of a trace that has them, so they are read only where they may be shown. */
    if (by == BY_OP || by == BY_OUTER_OP || by == BY_PHASE || by == BY_ROLE)
        return wants;
    return wants | WANT_FRAMES | WANT_SEQUENCES;
}

static void warn_of_operators_instead(const char *option_value, finding_list *findings)
{
    findings_add(findings, SEVERITY_WARNING, "it has no Python frames, so owners are operators");
    findings_advise(findings, "record with with_stack=True for --by %s", option_value);
}

/* Lightning annotates its modules, which so need no Python frames. */
static bool names_modules(const struct trace *trace)
{
    for (uint32_t i = 0; i < names_count(&trace->names); i++) {
        const char *name = names_text(&trace->names, i);
        if (pytorch_is_module(name) && !forward_passes_is_mark(name))
            return true;
    }
    return false;
}

static bool names_layers(const struct trace *trace)
{
    for (uint32_t i = 0; i < names_count(&trace->names); i++) {
        const char *name = names_text(&trace->names, i);
        if ((pytorch_is_module(name) || pytorch_is_statement(name)) && pytorch_module_path(name).length > 0)
            return true;
    }
    return false;
}

static enum grouping settle_without_python(const struct trace *trace, enum grouping by,
                                           finding_list *findings)
{
    switch (by) {
    case BY_DEFAULT:
        return BY_OP;
    case BY_MODULE:
        if (names_modules(trace))
            break;
        warn_of_operators_instead("module", findings);
        return BY_OP;
    case BY_FRAME:
        warn_of_operators_instead("frame", findings);
        return BY_OP;
    case BY_STACK:
        findings_add(findings, SEVERITY_NOTE, "its stacks have no Python frames");
        findings_advise(findings, "record with with_stack=True to add them");
        break;
    case BY_OP:
    case BY_OUTER_OP:
    case BY_PHASE:
    case BY_ROLE:
    case BY_LAYER:
        break;
    }
    return by;
}

static bool matches_any(const char *pattern, const struct names *frames)
{
    for (uint32_t i = 0; i < names_count(frames); i++)
        if (pytorch_frame_matches(pattern, names_text(frames, i)))
            return true;
    return false;
}

static bool skips_anything(struct trace *trace, const char *pattern)
{
    if (matches_any(pattern, &trace->names))
        return true;
    if (!names_modules(trace))
        return false;
    struct methods methods = {0};
    methods_find(trace, &methods);
    bool matches = matches_any(pattern, &methods.names);
    methods_free(&methods);
    return matches;
}

static void warn_of_idle_skips(struct trace *trace, struct frame_skips skips, finding_list *findings)
{
    for (size_t i = 0; i < skips.count; i++) {
        if (skips_anything(trace, skips.patterns[i]))
            continue;
        findings_add(findings, SEVERITY_WARNING, "no Python frame matches --skip '%s'", skips.patterns[i]);
        findings_advise(findings, "a pattern must match a whole frame or file, as 'transformers/*' does%s",
                        text_advice_on_brackets(skips.patterns[i]));
    }
}

static enum grouping settle_for_stacks(const struct trace *trace, enum grouping by, finding_list *findings)
{
    if (by == BY_MODULE) {
        findings_add(findings, SEVERITY_WARNING, "its stacks name no modules, so owners are frames");
        findings_advise(findings, "a profiler's trace with with_stack=True has them");
        return BY_FRAME;
    }
    if ((by == BY_OP || by == BY_OUTER_OP) && !trace->has.operators) {
        findings_add(findings, SEVERITY_WARNING, "its stacks name no operators, so owners are frames");
        findings_advise(findings, "record with stacks=\"all\" to have them");
        return BY_FRAME;
    }
    return by == BY_DEFAULT ? BY_FRAME : by;
}

/* Its only frames are modules. */
static enum grouping settle_for_recording(const struct trace *trace, enum grouping by, finding_list *findings)
{
    if (by == BY_FRAME) {
        findings_add(findings, SEVERITY_WARNING, "`record` takes no Python frames, so owners are operators");
        findings_advise(findings, "torch.profiler with with_stack=True has them");
        return BY_OP;
    }
    if (by != BY_DEFAULT)
        return by;
    return names_layers(trace) ? BY_LAYER : BY_OP;
}

enum grouping grouping_settle(struct trace *trace, enum grouping by, struct frame_skips skips,
                              finding_list *findings)
{
    warn_of_idle_skips(trace, skips, findings);
    if (trace->has.counters)
        return BY_OP;
    if (by == BY_LAYER && !names_layers(trace)) {
        findings_add(findings, SEVERITY_WARNING,
                     "it does not give its modules' paths, so --by layer is left out");
        findings_advise(findings, "`tracepeak record` gives them");
        by = BY_DEFAULT;
    }
    if (trace->producer == PRODUCER_RECORD && trace->has.operators)
        return settle_for_recording(trace, by, findings);
    if (trace->has.stacks)
        return settle_for_stacks(trace, by, findings);
    if (trace->has.frames)
        return by == BY_DEFAULT ? BY_FRAME : by;
    if (!trace->has.operators && by == BY_DEFAULT)
        return BY_PHASE;
    if (!trace->has.operators && by != BY_PHASE && by != BY_ROLE) {
        findings_add(findings, SEVERITY_NOTE, "it has no operators, as after a small export");
        findings_advise(findings, "try --by phase, or record with ProfilerActivity.CPU");
        /* Advice on Python frames would be beside the point. */
        if (by == BY_FRAME || (by == BY_MODULE && !names_modules(trace)))
            return BY_PHASE;
    }
    return settle_without_python(trace, by, findings);
}

/* Naming an owner */

static struct slice name_or(const struct sites *sites, uint32_t name, const char *without)
{
    return name == NAME_NONE ? slice_of(without) : sites_name(sites, name);
}

static struct slice with_backward_suffix(struct slice name, struct buffer *scratch)
{
    scratch->length = 0;
    buffer_add_slice(scratch, name);
    buffer_add(scratch, BACKWARD_SUFFIX);
    return buffer_slice(scratch);
}

static struct slice name_stack(const struct sites *sites, struct location location, struct buffer *scratch)
{
    frame_list frames = {0};
    sites_list_frames(sites, location, &frames);
    scratch->length = 0;
    ARRAY_EACH (frame, frames) {
        /* Launches are read only for some options, which must not change an owner's name. */
        if (frame->kind == FRAME_LAUNCH)
            continue;
        if (scratch->length > 0)
            buffer_add(scratch, ";");
        size_t start = scratch->length;
        buffer_add_slice(scratch, frame->name);
        /* A reader of folded stacks would take a ";" in the name for the end of the frame. */
        for (size_t i = start; i < scratch->length; i++)
            if (scratch->data[i] == ';')
                scratch->data[i] = ',';
    }
    free(frames.items);
    return scratch->length == 0 ? slice_of(OUTSIDE_OPERATORS) : buffer_slice(scratch);
}

static bool is_of_optimizer(enum role role)
{
    return role == ROLE_OPTIMIZER_STATE || role == ROLE_OPTIMIZER_TEMPORARIES;
}

struct slice grouping_owner(enum grouping by, const struct sites *sites, struct location location,
                            enum role role, struct buffer *scratch)
{
    const struct site *site = &sites->list.items[location.site];
    const struct names *names = &sites->trace->names;
    switch (by) {
    case BY_OUTER_OP:
        return name_or(sites, site->outer_op, OUTSIDE_OPERATORS);
    case BY_PHASE:
        return sites_phase(sites, location);
    case BY_MODULE: {
        if (is_of_optimizer(role))
            return slice_of(OWNER_OPTIMIZER);
        if (site->module == NAME_NONE)
            return slice_of(site->module_is_of_node ? PHASE_BACKWARD : OUTSIDE_MODULES);
        struct slice module_class = pytorch_module_class(names_text(names, site->module));
        return site->module_is_of_node ? with_backward_suffix(module_class, scratch) : module_class;
    }
    case BY_LAYER:
        if (site->module != NAME_NONE) {
            const char *module = names_text(names, site->module);
            struct slice path = pytorch_module_path(module);
            return path.length > 0 ? path : pytorch_module_class(module);
        }
        if (is_of_optimizer(role))
            return slice_of(OWNER_OPTIMIZER);
        return slice_of(site->module_is_of_node ? BACKWARD_OUTSIDE_LAYERS : OUTSIDE_MODULES);
    case BY_FRAME:
        if (site->call != NAME_NONE && site->call_is_of_node)
            return with_backward_suffix(sites_name(sites, site->call), scratch);
        if (site->call != NAME_NONE || sites->trace->has.stacks)
            return name_or(sites, site->call, OUTSIDE_USER_CALLS);
        break;
    case BY_STACK:
        return name_stack(sites, location, scratch);
    case BY_ROLE:
        return slice_of(roles_name(role));
    case BY_OP:
    case BY_DEFAULT:
        break;
    }
    return name_or(sites, site->op, OUTSIDE_OPERATORS);
}

uint32_t grouping_variant(enum grouping by, struct location location, enum role role)
{
    if (by == BY_PHASE)
        return location.phase;
    if (by == BY_STACK)
        return location.annotations;
    return by == BY_ROLE || ((by == BY_MODULE || by == BY_LAYER) && is_of_optimizer(role)) ? role : 0;
}

/* Bytes by owner */

struct owner *owners_row(struct owners *owners, struct slice name)
{
    /* Names are numbered in order of first sight, so until the rows are ranked a name's number is its row. */
    uint32_t number = names_add(&owners->names, name);
    if (number == owners->rows.count)
        *ARRAY_PUSH(owners->rows) = (struct owner){.number = number};
    return &owners->rows.items[number];
}

/* This waits for the last row, because a new name may move the others. */
static void name_rows(struct owners *owners)
{
    ARRAY_EACH (row, owners->rows)
        row->name = names_text(&owners->names, row->number);
}

static int compare_sizes(const void *a, const void *b)
{
    const struct owner *first = a;
    const struct owner *second = b;
    if (first->bytes != second->bytes)
        return ORDER(second->bytes, first->bytes);
    return strcmp(first->name, second->name);
}

void owners_rank(struct owners *owners)
{
    name_rows(owners);
    ARRAY_SORT(owners->rows, compare_sizes);
}

static int64_t size_of_change(const struct owner *row)
{
    return llabs(row->bytes - row->reference_bytes);
}

static int compare_changes(const void *a, const void *b)
{
    int64_t first = size_of_change(a);
    int64_t second = size_of_change(b);
    if (first != second)
        return ORDER(second, first);
    return compare_sizes(a, b);
}

void owners_rank_changes(struct owners *changes)
{
    name_rows(changes);
    ARRAY_SORT(changes->rows, compare_changes);
}

int64_t owners_bytes(const struct owners *owners, const char *name)
{
    ARRAY_EACH (row, owners->rows)
        if (strcmp(row->name, name) == 0)
            return row->bytes;
    return 0;
}

void owners_free(struct owners *owners)
{
    names_free(&owners->names);
    free(owners->rows.items);
    *owners = (struct owners){0};
}
