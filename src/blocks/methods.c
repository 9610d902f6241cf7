#include "blocks/methods.h"

#include "model/pytorch.h"
#include "store/cursor.h"

#include <stdlib.h>

enum call_kind { CALL_UNSEEN, CALL_OF_MODULE, CALL_OF_AUTOGRAD_FUNCTION, CALL_OF_FORWARD, CALL_OF_OTHER };

/* What is known of one of the trace's names. */
struct called_name {
    enum call_kind kind;
    uint32_t module; /* the first whose method it was, or NAME_NONE */
    bool is_shared;  /* with a module of another class */
};

/* The call of a module or of an autograd function, each of which has a `forward`. */
struct open_call {
    int64_t end;
    uint32_t waiting_module; /* NAME_NONE once its `forward` has come, and for an autograd function */
};

typedef ARRAY(struct open_call) open_call_stack;

struct method_finder {
    const struct trace *trace;
    struct called_name *names; /* by number */
    open_call_stack *threads;  /* by number */
};

struct method_finder *method_finder_open(const struct trace *trace)
{
    struct method_finder *finder = alloc_zeroed(1, sizeof *finder);
    *finder = (struct method_finder){
        .trace = trace,
        .names = alloc_zeroed(names_count(&trace->names), sizeof *finder->names),
        .threads = alloc_zeroed(names_count(&trace->threads), sizeof *finder->threads),
    };
    return finder;
}

static enum call_kind kind_of_call(const char *name)
{
    if (pytorch_is_module(name))
        return CALL_OF_MODULE;
    if (pytorch_applies_autograd_function(name))
        return CALL_OF_AUTOGRAD_FUNCTION;
    return pytorch_is_forward(name) ? CALL_OF_FORWARD : CALL_OF_OTHER;
}

static struct slice class_of(const struct trace *trace, uint32_t module)
{
    return pytorch_module_class(names_text(&trace->names, module));
}

uint32_t method_finder_add(struct method_finder *finder, const struct record *frame)
{
    const struct trace *trace = finder->trace;
    uint32_t number = frame->span.name;
    struct called_name *name = &finder->names[number];
    if (name->kind == CALL_UNSEEN)
        *name = (struct called_name){.kind = kind_of_call(names_text(&trace->names, number)),
                                     .module = NAME_NONE};
    if (name->kind == CALL_OF_OTHER)
        return NAME_NONE;

    open_call_stack *calls = &finder->threads[frame->thread];
    while (calls->count > 0 && ARRAY_LAST(*calls).end <= frame->time)
        calls->count--;
    if (name->kind != CALL_OF_FORWARD) {
        *ARRAY_PUSH(*calls) = (struct open_call){
            .end = frame->span.end, .waiting_module = name->kind == CALL_OF_MODULE ? number : NAME_NONE};
        return NAME_NONE;
    }
    if (calls->count == 0 || ARRAY_LAST(*calls).waiting_module == NAME_NONE)
        return NAME_NONE;

    uint32_t module = ARRAY_LAST(*calls).waiting_module;
    ARRAY_LAST(*calls).waiting_module = NAME_NONE;
    /* PyTorch's own frames own nothing, and a compiled module reaches a `forward` there that is not its own.
     */
    if (pytorch_is_internal_frame(names_text(&trace->names, number)))
        return NAME_NONE;
    if (name->module == NAME_NONE)
        name->module = module;
    else if (!slice_equals(class_of(trace, name->module), class_of(trace, module)))
        name->is_shared = true;
    return module;
}

void method_finder_close(struct method_finder *finder, struct methods *methods)
{
    const struct trace *trace = finder->trace;
    struct buffer text = {0};
    for (uint32_t i = 0; i < names_count(&trace->names); i++) {
        const struct called_name *name = &finder->names[i];
        if (name->kind != CALL_OF_FORWARD || name->module == NAME_NONE || name->is_shared)
            continue;
        text.length = 0;
        pytorch_write_method(&text, names_text(&trace->names, i), class_of(trace, name->module));
        map_put(&methods->numbers, i, names_add(&methods->names, buffer_slice(&text)));
    }
    buffer_free(&text);

    for (uint32_t i = 0; i < names_count(&trace->threads); i++)
        free(finder->threads[i].items);
    free(finder->threads);
    free(finder->names);
    free(finder);
}

void methods_find(struct trace *trace, struct methods *methods)
{
    struct method_finder *finder = method_finder_open(trace);
    struct cursor *cursor = trace_open_host_spans(trace);
    for (const struct record *span = cursor_next(cursor); span; span = cursor_next(cursor))
        if (span->kind == RECORD_FRAME)
            method_finder_add(finder, span);
    cursor_close(cursor);
    method_finder_close(finder, methods);
}

struct slice methods_name(const struct methods *methods, const struct trace *trace, uint32_t name)
{
    uint32_t number = map_get(&methods->numbers, name);
    return number == MAP_NONE ? names_slice(&trace->names, name) : names_slice(&methods->names, number);
}

void methods_free(struct methods *methods)
{
    names_free(&methods->names);
    map_free(&methods->numbers);
}
