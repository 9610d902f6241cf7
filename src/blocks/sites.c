#include "blocks/sites.h"

#include "base/order.h"
#include "model/optimizer_steps.h"
#include "model/pytorch.h"
#include "store/cursor.h"

#include <stdlib.h>
#include <string.h>

/* What a name says, which is worked out once. */
struct name_facts {
    bool is_known;
    bool is_module;
    bool is_helper;
    bool is_mark; /* of a forward pass or a workspace, and so no call */
    bool is_wrapper_phase;
    bool is_optimizer_step;
    enum frame_kind kind_of_call; /* if the name is a Python frame's */
    uint32_t phase;               /* its text as one; NAME_NONE until that is needed */
    struct slice latest_class;    /* of a method: the one for which `kind_of_call` holds */
};

/* What the open frames of a thread say of its phase. Names are the trace's, or NAME_NONE. */
struct phase_signs {
    int64_t innermost_start;
    uint32_t innermost;         /* an annotation, or an operator that serves as one */
    uint32_t outermost_wrapper; /* which is a phase only outside any other */
    bool is_in_node;
};

static const struct phase_signs NO_SIGNS = {.innermost = NAME_NONE, .outermost_wrapper = NAME_NONE};
static const struct location NO_LOCATION = {.site = NO_FRAMES, .annotations = NO_FRAMES, .shapes = NAME_NONE};
static const struct call_site NO_FORWARD_CALL = {.module = NAME_NONE, .call = NAME_NONE};

/* A span that has started and not ended. */
struct open_frame {
    int64_t start;
    int64_t end;
    uint32_t name;
    uint32_t shapes;
    struct call_site forward; /* of a node */
    enum frame_kind kind;
    bool is_phase;
    bool is_wrapper;

    /* These cover the frames under it too. */
    int64_t first_end;
    struct phase_signs signs;
    struct location location; /* without a phase, and set only once an allocation has needed it */
};

/* Spans need not nest, so a frame that has ended may lie under others that have not. Ended frames therefore
 * stay until the thread is asked about or its stack has doubled, and then go all at once. */
struct thread_stack {
    ARRAY(struct open_frame) frames;
    size_t with_location; /* how many of the frames, from the outermost, have theirs */
    size_t crowded_count; /* the size at which the stack is cleared without being asked about */
};

/* The site that a snapshot's stack had when it was last seen. */
struct stack_site {
    bool is_known;
    uint32_t around; /* the site of the spans that were open then */
    uint32_t site;
};

struct site_finder {
    const struct trace *trace;
    struct frame_skips skips;
    bool keeps_internal_calls;

    struct sites *sites;
    struct names site_keys; /* these two number the sites and the annotations */
    struct names annotation_keys;
    struct names outline_keys;
    uint32_t forward_phase; /* texts */
    uint32_t backward_phase;
    uint32_t older_phase;

    struct name_facts *facts;       /* by the number of the name */
    struct stack_site *stack_sites; /* by the number of the stack */
    struct thread_stack *threads;   /* by the number of the thread */
    struct optimizer_steps optimizer;
    struct forward_calls *forward_calls;
    struct method_finder *methods;
    struct cursor *cursor;
    const struct record *next; /* the first span that has not been looked at; NULL at the end */
};

/* Kinds of frame */

static bool is_skipped_frame(const struct site_finder *finder, const char *name)
{
    for (size_t i = 0; i < finder->skips.count; i++)
        if (pytorch_frame_matches(finder->skips.patterns[i], name))
            return true;
    return pytorch_is_generated_frame(name);
}

static struct name_facts *facts_of(struct site_finder *finder, uint32_t name_number)
{
    struct name_facts *facts = &finder->facts[name_number];
    if (facts->is_known)
        return facts;

    const char *name = names_text(&finder->trace->names, name_number);
    bool is_skipped = is_skipped_frame(finder, name);
    enum frame_kind unskipped_kind = pytorch_is_internal_frame(name) ? FRAME_INTERNAL : FRAME_USER_CALL;
    *facts = (struct name_facts){
        .is_known = true,
        .is_module = (pytorch_is_module(name) || pytorch_is_statement(name)) && !is_skipped,
        .is_mark = forward_passes_is_mark(name) || pytorch_purpose_of_frame(name) == PURPOSE_WORKSPACE,
        .is_helper = pytorch_is_allocation_helper(name),
        .is_wrapper_phase = pytorch_is_wrapper_phase(name),
        .is_optimizer_step = pytorch_is_optimizer_step(name),
        .kind_of_call = is_skipped ? FRAME_SKIPPED : unskipped_kind,
        .phase = NAME_NONE,
    };
    return facts;
}

static enum frame_kind kind_of_span(struct site_finder *finder, const struct record *span)
{
    const struct name_facts *facts = facts_of(finder, span->span.name);
    if (facts->is_mark)
        return FRAME_SKIPPED;
    if (facts->is_module)
        return FRAME_MODULE;
    if (span->kind == RECORD_FRAME)
        return facts->kind_of_call;
    if (span->kind == RECORD_LAUNCH)
        return FRAME_LAUNCH;
    if (span->flags & RECORD_STEP)
        return FRAME_STEP;
    if (span->flags & RECORD_BACKWARD)
        return FRAME_NODE;
    if (!trace_is_operator(finder->trace, span))
        return FRAME_ANNOTATION;
    return facts->is_helper ? FRAME_HELPER : FRAME_OPERATOR;
}

static enum frame_kind kind_of_carried(struct site_finder *finder, const struct carried_frame *frame)
{
    const struct name_facts *facts = facts_of(finder, frame->name);
    if (frame->kind == CARRIED_CALL)
        return facts->kind_of_call;
    if (frame->kind == CARRIED_NODE)
        return FRAME_NODE;
    return facts->is_helper ? FRAME_HELPER : FRAME_OPERATOR;
}

static bool is_kept(const struct site_finder *finder, enum frame_kind kind)
{
    if (kind == FRAME_INTERNAL)
        return finder->keeps_internal_calls;
    /* A snapshot's steps are only inferred, so its stacks do not show them. */
    if (kind == FRAME_STEP)
        return !finder->trace->has.stacks;
    return kind != FRAME_SKIPPED;
}

/* The open frames of each thread */

static struct phase_signs signs_of(const struct thread_stack *thread)
{
    return thread->frames.count > 0 ? ARRAY_LAST(thread->frames).signs : NO_SIGNS;
}

/* Makes the frame just above the thread's innermost one a part of its stack. */
static void push_frame(struct thread_stack *thread)
{
    struct open_frame *frame = &thread->frames.items[thread->frames.count];
    frame->first_end = frame->end;
    if (thread->frames.count > 0)
        frame->first_end = MINIMUM(frame->end, ARRAY_LAST(thread->frames).first_end);

    frame->signs = signs_of(thread);
    if (frame->is_phase && !frame->is_wrapper) {
        frame->signs.innermost = frame->name;
        frame->signs.innermost_start = frame->start;
    }
    if (frame->is_wrapper && frame->signs.outermost_wrapper == NAME_NONE)
        frame->signs.outermost_wrapper = frame->name;
    if (frame->kind == FRAME_NODE)
        frame->signs.is_in_node = true;
    thread->frames.count++;
}

/* This looks no deeper than the lowest frame that has ended, however many lie under that. */
static void drop_ended_frames(struct thread_stack *thread, int64_t time)
{
    /* With these, a stack of one or two frames is not searched at nearly every push. */
    enum { SPARE_FRAMES = 16 };
    size_t count = thread->frames.count;
    while (thread->frames.count > 0 && ARRAY_LAST(thread->frames).first_end <= time)
        thread->frames.count--;
    thread->with_location = MINIMUM(thread->with_location, thread->frames.count);
    for (size_t i = thread->frames.count; i < count; i++) {
        if (thread->frames.items[i].end <= time)
            continue;
        thread->frames.items[thread->frames.count] = thread->frames.items[i];
        push_frame(thread);
    }
    thread->crowded_count = 2 * thread->frames.count + SPARE_FRAMES;
}

/* Shows a Python frame to `methods`. A pattern skips a method by its name with the class, or without. */
static void follow_methods(struct site_finder *finder, const struct record *frame)
{
    uint32_t module = method_finder_add(finder->methods, frame);
    if (module == NAME_NONE || finder->skips.count == 0)
        return;
    const struct names *names = &finder->trace->names;
    struct slice module_class = pytorch_module_class(names_text(names, module));
    struct name_facts *facts = facts_of(finder, frame->span.name);
    if (slice_equals(module_class, facts->latest_class))
        return;
    facts->latest_class = module_class;

    const char *name = names_text(names, frame->span.name);
    struct buffer method = {0};
    pytorch_write_method(&method, name, module_class);
    bool is_skipped = is_skipped_frame(finder, name) || is_skipped_frame(finder, buffer_text(&method));
    facts->kind_of_call = is_skipped ? FRAME_SKIPPED : FRAME_USER_CALL;
    buffer_free(&method);
}

/* If a hook has left a node without a sequence number, its frame learns of its forward operator only here. */
static void follow_operator(struct site_finder *finder, const struct record *span)
{
    struct call_site forward;
    const struct record *node = forward_calls_add_operator(finder->forward_calls, span, &forward);
    if (!node)
        return;
    struct thread_stack *thread = &finder->threads[span->thread];
    for (size_t i = thread->frames.count; i > 0 && thread->frames.items[i - 1].start >= node->time; i--) {
        struct open_frame *frame = &thread->frames.items[i - 1];
        if (frame->start == node->time && frame->name == node->span.name) {
            frame->forward = forward;
            thread->with_location = MINIMUM(thread->with_location, i - 1);
            return;
        }
    }
}

/* Shows the span to `forward_calls`. For a node, it returns where its forward operator was called. */
static struct call_site follow_forward_calls(struct site_finder *finder, const struct record *span)
{
    struct call_site forward = NO_FORWARD_CALL;
    if (span->flags & RECORD_BACKWARD) {
        forward_calls_find(finder->forward_calls, span, &forward);
    } else if (span->kind == RECORD_OPERATOR) {
        if (span->span.correlation >= 0)
            follow_operator(finder, span);
    } else {
        enum frame_kind kind = kind_of_span(finder, span);
        if (kind == FRAME_MODULE)
            forward_calls_enter_module(finder->forward_calls, span);
        else if (kind == FRAME_USER_CALL && span->span.end == span->time)
            forward_calls_add_statement(finder->forward_calls, span, trace_span_name(finder->trace, span));
        else if (kind == FRAME_USER_CALL)
            forward_calls_enter_call(finder->forward_calls, span);
    }
    return forward;
}

static void open_spans_until(struct site_finder *finder, int64_t time)
{
    for (; finder->next && finder->next->time <= time; finder->next = cursor_next(finder->cursor)) {
        const struct record *span = finder->next;
        if (span->kind == RECORD_FRAME)
            follow_methods(finder, span);
        struct call_site forward = follow_forward_calls(finder, span);
        forward_passes_add(&finder->sites->forward_passes, finder->trace, span);
        /* Most spans start and end between two memory events, and never become frames. */
        if (span->span.end <= time)
            continue;
        enum frame_kind kind = kind_of_span(finder, span);
        bool is_phase = (span->flags & RECORD_PHASE) && kind != FRAME_MODULE && kind != FRAME_SKIPPED;
        if (!is_phase && !is_kept(finder, kind))
            continue;

        struct thread_stack *thread = &finder->threads[span->thread];
        if (thread->frames.count >= thread->crowded_count)
            drop_ended_frames(thread, time);
        ARRAY_RESERVE(thread->frames, thread->frames.count + 1);
        thread->frames.items[thread->frames.count] = (struct open_frame){
            .start = span->time,
            .end = span->span.end,
            .name = span->span.name,
            .shapes = span->span.shapes,
            .forward = forward,
            .kind = kind,
            .is_phase = is_phase,
            .is_wrapper = is_phase && facts_of(finder, span->span.name)->is_wrapper_phase,
        };
        push_frame(thread);
    }
}

/* Phases */

static uint32_t text_of_phase(struct site_finder *finder, uint32_t name_number)
{
    struct name_facts *facts = facts_of(finder, name_number);
    if (facts->phase == NAME_NONE) {
        const char *name = names_text(&finder->trace->names, name_number);
        facts->phase = names_add(&finder->sites->texts,
                                 facts->is_wrapper_phase ? pytorch_phase_name(name) : slice_of(name));
    }
    return facts->phase;
}

static bool carries_node(const struct trace *trace, const struct record *event)
{
    if (!trace->has.stacks)
        return false;
    const struct carried_stack *stack = &trace->stacks.list.items[event->stack];
    for (size_t i = 0; i < stack->count; i++)
        if (trace->stacks.frames.items[stack->first + i].kind == CARRIED_NODE)
            return true;
    return false;
}

/* Whether the latest forward pass started at `since` or later, and still runs at `time`. */
static bool runs_forward(const struct forward_passes *passes, int64_t since, int64_t time)
{
    return passes->list.count > 0 && ARRAY_LAST(passes->list).from >= since &&
           time < ARRAY_LAST(passes->list).to;
}

/* This also brings the frames of the event's thread up to its time. */
static uint32_t find_phase(struct site_finder *finder, const struct record *event)
{
    if (event->time == BEFORE_THE_HISTORY)
        return finder->older_phase;
    open_spans_until(finder, event->time);
    struct thread_stack *own = &finder->threads[trace_thread_of(finder->trace, event)];
    drop_ended_frames(own, event->time);
    struct phase_signs signs = signs_of(own);

    /* On a GPU the backward pass has a thread of its own, and its annotation stays on the main one. */
    struct thread_stack *main_thread = &finder->threads[trace_main_thread(finder->trace)];
    if (signs.innermost == NAME_NONE && main_thread != own) {
        drop_ended_frames(main_thread, event->time);
        signs.innermost = signs_of(main_thread).innermost;
        signs.innermost_start = signs_of(main_thread).innermost_start;
    }
    if (signs.innermost != NAME_NONE && facts_of(finder, signs.innermost)->is_optimizer_step) {
        bool is_in_node = signs.is_in_node || carries_node(finder->trace, event);
        if (event->time < optimizer_steps_closure_end(&finder->optimizer, signs.innermost_start))
            return is_in_node ? finder->backward_phase : finder->forward_phase;
        /* A closure that fails in its forward pass has no node to show it. */
        if (!is_in_node && runs_forward(&finder->sites->forward_passes, signs.innermost_start, event->time))
            return finder->forward_phase;
    }
    if (signs.innermost != NAME_NONE)
        return text_of_phase(finder, signs.innermost);
    if (signs.is_in_node || carries_node(finder->trace, event))
        return finder->backward_phase;
    if (signs.outermost_wrapper != NAME_NONE)
        return text_of_phase(finder, signs.outermost_wrapper);
    return finder->forward_phase;
}

/* Sites */

static bool becomes_operator(const struct site *around, enum frame_kind kind)
{
    /* Where there are only helpers, as in aten::empty_like > aten::empty, the user called the outermost. */
    return kind == FRAME_OPERATOR || kind == FRAME_NODE || (kind == FRAME_HELPER && around->op == NAME_NONE);
}

/* The number of the site that has this frame inside those of `parent`. */
static uint32_t number_site(struct site_finder *finder, uint32_t parent, const struct open_frame *frame)
{
    uint32_t key[] = {parent, frame->name, frame->kind, frame->forward.module, frame->forward.call};
    uint32_t number =
        names_add(&finder->site_keys, (struct slice){.data = (const char *)key, .length = sizeof key});
    if (number < finder->sites->list.count)
        return number;

    struct site site = finder->sites->list.items[parent];
    site.parent = parent;
    site.name = frame->name;
    site.kind = (uint8_t)frame->kind;
    site.is_wrapper = frame->is_wrapper;
    site.depth++;
    site.largest_block = 0;
    if (!finder->keeps_internal_calls) {
        site.outline = number;
    } else if (frame->kind != FRAME_INTERNAL) {
        key[0] = site.outline;
        site.outline =
            names_add(&finder->outline_keys, (struct slice){.data = (const char *)key, .length = sizeof key});
    }
    if (becomes_operator(&site, frame->kind))
        site.op = frame->name;
    if (site.outer_op == NAME_NONE)
        site.outer_op = site.op;

    /* A module or a call inside a node is nearer to the block than the node's forward operator: it is a hook,
     * or the forward pass that checkpointing runs again. */
    if (frame->kind == FRAME_MODULE) {
        site.module = frame->name;
        site.module_is_of_node = false;
    } else if (frame->kind == FRAME_USER_CALL) {
        site.user_call = frame->name;
        site.call = frame->name;
        site.call_is_of_node = false;
    } else if (frame->kind == FRAME_NODE && finder->trace->has.stacks) {
        /* A snapshot does not say which forward operator a node is for, so the node stands for itself. */
        site.call = frame->name;
    } else if (frame->kind == FRAME_NODE) {
        /* One such as AccumulateGrad has no forward operator, and goes to the call that started the pass. */
        site.call = frame->forward.call == NAME_NONE ? site.user_call : frame->forward.call;
        site.call_is_of_node = true;
        site.module = frame->forward.module;
        site.module_is_of_node = true;
    }
    *ARRAY_PUSH(finder->sites->list) = site;
    return number;
}

static uint32_t number_annotation(struct site_finder *finder, struct location around,
                                  const struct open_frame *frame, uint32_t thread)
{
    struct sites *sites = finder->sites;
    struct slice name = names_slice(&finder->trace->names, frame->name);
    if (frame->kind == FRAME_STEP)
        name.length = strcspn(name.data, "#");
    else if (frame->is_wrapper)
        name = pytorch_phase_name(name.data);
    struct annotation annotation = {
        .parent = around.annotations,
        .text = names_add(&sites->texts, name),
        .depth = sites->list.items[around.site].depth,
        .kind = frame->kind,
        .thread = frame->kind == FRAME_STEP ? thread : 0,
    };
    uint32_t number = names_add(&finder->annotation_keys, (struct slice){.data = (const char *)&annotation,
                                                                         .length = sizeof annotation});
    if (number == sites->annotations.count)
        *ARRAY_PUSH(sites->annotations) = annotation;
    return number;
}

/* Only the frames that have opened since the thread's last allocation need any work. */
static struct location location_of_thread(struct site_finder *finder, struct thread_stack *thread)
{
    struct location location = NO_LOCATION;
    if (thread->with_location > 0)
        location = thread->frames.items[thread->with_location - 1].location;
    for (; thread->with_location < thread->frames.count; thread->with_location++) {
        struct open_frame *frame = &thread->frames.items[thread->with_location];
        if (frame->kind == FRAME_STEP || frame->kind == FRAME_ANNOTATION) {
            location.annotations =
                number_annotation(finder, location, frame, (uint32_t)(thread - finder->threads));
        } else if (is_kept(finder, frame->kind)) {
            if (becomes_operator(&finder->sites->list.items[location.site], frame->kind))
                location.shapes = frame->shapes;
            location.site = number_site(finder, location.site, frame);
        }
        frame->location = location;
    }
    return location;
}

/* The site that has a snapshot's stack inside the frames of `around`. */
static uint32_t site_of_stack(struct site_finder *finder, uint32_t around, uint32_t stack_number)
{
    struct stack_site *last = &finder->stack_sites[stack_number];
    if (last->is_known && last->around == around)
        return last->site;

    *last = (struct stack_site){.is_known = true, .around = around, .site = around};
    const struct stacks *stacks = &finder->trace->stacks;
    const struct carried_stack *stack = &stacks->list.items[stack_number];
    for (size_t i = 0; i < stack->count; i++) {
        const struct carried_frame *carried = &stacks->frames.items[stack->first + i];
        struct open_frame frame = {
            .name = carried->name, .kind = kind_of_carried(finder, carried), .forward = NO_FORWARD_CALL};
        if (is_kept(finder, frame.kind))
            last->site = number_site(finder, last->site, &frame);
    }
    return last->site;
}

struct site_finder *site_finder_open(struct trace *trace, struct frame_skips skips, bool keeps_internal_calls,
                                     struct sites *sites)
{
    uint32_t thread_count = names_count(&trace->threads);
    struct site_finder *finder = alloc_zeroed(1, sizeof *finder);
    *finder = (struct site_finder){
        .trace = trace,
        .skips = skips,
        .keeps_internal_calls = keeps_internal_calls,
        .sites = sites,
        .facts = alloc_zeroed(names_count(&trace->names), sizeof *finder->facts),
        .stack_sites = alloc_zeroed(trace->stacks.list.count, sizeof *finder->stack_sites),
        .threads = alloc_zeroed(thread_count, sizeof *finder->threads),
        .optimizer = optimizer_steps_find(trace),
        .forward_calls = forward_calls_new(thread_count, &trace->names),
        .methods = method_finder_open(trace),
        .cursor = trace_open_host_spans(trace),
    };
    finder->next = cursor_next(finder->cursor);
    finder->forward_phase = names_add(&sites->texts, slice_of(PHASE_FORWARD));
    finder->backward_phase = names_add(&sites->texts, slice_of(PHASE_BACKWARD));
    finder->older_phase = names_add(&sites->texts, slice_of(PHASE_OLDER));

    /* The first site and the first annotation are NO_FRAMES. */
    sites->trace = trace;
    forward_passes_open(&sites->forward_passes, trace);
    names_add(&finder->site_keys, slice_of(""));
    names_add(&finder->annotation_keys, slice_of(""));
    names_add(&finder->outline_keys, slice_of(""));
    *ARRAY_PUSH(sites->annotations) = (struct annotation){0};
    *ARRAY_PUSH(sites->list) = (struct site){.op = NAME_NONE,
                                             .outer_op = NAME_NONE,
                                             .user_call = NAME_NONE,
                                             .module = NAME_NONE,
                                             .call = NAME_NONE};
    return finder;
}

void site_finder_list_calls(struct site_finder *finder, struct time_range range)
{
    forward_calls_list(finder->forward_calls, range, &finder->sites->calls, &finder->sites->tensors);
}

struct location site_finder_location(struct site_finder *finder, const struct record *event)
{
    uint32_t phase = find_phase(finder, event);
    struct location location =
        location_of_thread(finder, &finder->threads[trace_thread_of(finder->trace, event)]);
    if (finder->trace->has.stacks)
        location.site = site_of_stack(finder, location.site, event->stack);
    location.phase = phase;
    struct site *site = &finder->sites->list.items[location.site];
    site->largest_block = MAXIMUM(site->largest_block, event->memory.bytes);
    return location;
}

struct location site_finder_phase(struct site_finder *finder, const struct record *event)
{
    struct location location = NO_LOCATION;
    location.phase = find_phase(finder, event);
    return location;
}

size_t site_finder_depth(const struct site_finder *finder, const struct record *event)
{
    return finder->threads[trace_thread_of(finder->trace, event)].frames.count;
}

size_t site_finder_size(const struct site_finder *finder)
{
    const struct sites *sites = finder->sites;
    return names_size(&finder->site_keys) + sites->list.count * sizeof *sites->list.items +
           names_size(&finder->outline_keys) + names_size(&finder->annotation_keys) +
           sites->annotations.count * sizeof *sites->annotations.items;
}

void site_finder_close(struct site_finder *finder)
{
    for (uint32_t i = 0; i < names_count(&finder->trace->threads); i++)
        free(finder->threads[i].frames.items);
    free(finder->threads);
    free(finder->stack_sites);
    free(finder->facts);
    free(finder->optimizer.list.items);
    names_free(&finder->site_keys);
    names_free(&finder->annotation_keys);
    names_free(&finder->outline_keys);
    forward_calls_free(finder->forward_calls);
    method_finder_close(finder->methods, &finder->sites->methods);
    cursor_close(finder->cursor);
    free(finder);
}

/* Reading sites */

void sites_list_frames(const struct sites *sites, struct location location, frame_list *frames)
{
    frames->count = 0;
    while (location.site != NO_FRAMES || location.annotations != NO_FRAMES) {
        const struct site *site = &sites->list.items[location.site];
        const struct annotation *annotation = &sites->annotations.items[location.annotations];
        struct frame frame;
        if (location.annotations != NO_FRAMES && annotation->depth >= site->depth) {
            frame = (struct frame){.name = names_slice(&sites->texts, annotation->text),
                                   .kind = annotation->kind,
                                   .thread = annotation->thread};
            location.annotations = annotation->parent;
        } else {
            frame =
                (struct frame){.name = sites_name(sites, site->name), .kind = (enum frame_kind)site->kind};
            if (site->is_wrapper)
                frame.name = pytorch_phase_name(frame.name.data);
            location.site = site->parent;
        }
        *ARRAY_PUSH(*frames) = frame;
    }
    for (size_t i = 0; i < frames->count / 2; i++) {
        struct frame inner = frames->items[i];
        frames->items[i] = frames->items[frames->count - 1 - i];
        frames->items[frames->count - 1 - i] = inner;
    }
}

void sites_free(struct sites *sites)
{
    free(sites->list.items);
    free(sites->annotations.items);
    free(sites->calls.items);
    free(sites->tensors.items);
    names_free(&sites->texts);
    forward_passes_free(&sites->forward_passes);
    methods_free(&sites->methods);
    *sites = (struct sites){0};
}
