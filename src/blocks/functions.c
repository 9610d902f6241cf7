#include "blocks/functions.h"

#include "model/pytorch.h"

#include <stdlib.h>

/* What one of the trace's names is to the list. */
struct listed_name {
    uint32_t function; /* its place, or NAME_NONE */
    uint64_t bits;     /* that stand for it in a set */
};

/* With two bits, two names of which a set has only one are seldom mistaken for each other. */
static uint64_t bits_of(struct slice name)
{
    enum { BITS = 64 };
    uint64_t hash = names_hash(name);
    return UINT64_C(1) << (hash % BITS) | UINT64_C(1) << (hash / BITS % BITS);
}

static struct listed_name list_name(const struct sites *sites, uint32_t number, struct functions *functions)
{
    const char *name = names_text(&sites->trace->names, number);
    struct frame_parts parts;
    if (pytorch_is_internal_frame(name) || !pytorch_split_frame(name, &parts))
        return (struct listed_name){.function = NAME_NONE, .bits = bits_of(slice_of(name))};

    struct slice frame = sites_name(sites, number);
    uint32_t place = names_add(&functions->frames, frame);
    if (place == functions->list.count) {
        struct function function = {.module_class = NAME_NONE, .line = parts.line};
        function.file = names_add(&functions->texts, parts.file);
        function.name = names_add(&functions->texts, parts.function);
        struct slice module_class = pytorch_class_of_method(frame, name);
        if (module_class.length > 0)
            function.module_class = names_add(&functions->texts, module_class);
        *ARRAY_PUSH(functions->list) = function;
    }
    return (struct listed_name){.function = place, .bits = bits_of(parts.function)};
}

static void find_behaviours(const struct sites *sites, const struct listed_name *names,
                            struct functions *functions)
{
    /* A site comes after its parent, so going backwards gives each the largest block of all under it. */
    int64_t *largest = alloc_zeroed(sites->list.count, sizeof *largest);
    for (size_t i = sites->list.count - 1; i > NO_FRAMES; i--) {
        const struct site *site = &sites->list.items[i];
        const struct site *parent = &sites->list.items[site->parent];
        largest[i] = MAXIMUM(largest[i], site->largest_block);
        largest[site->parent] = MAXIMUM(largest[site->parent], largest[i]);

        const struct listed_name *own = &names[site->name];
        struct listed_name caller = {.function = NAME_NONE};
        if (parent->user_call != NAME_NONE)
            caller = names[parent->user_call];
        if (site->kind == FRAME_USER_CALL && own->function != NAME_NONE) {
            struct behaviour *behaviour = &functions->list.items[own->function].behaviour;
            behaviour->largest_block = MAXIMUM(behaviour->largest_block, largest[i]);
            behaviour->callers |= caller.bits;
        }
        if (caller.function == NAME_NONE)
            continue;
        struct behaviour *of_caller = &functions->list.items[caller.function].behaviour;
        if (site->kind == FRAME_USER_CALL)
            of_caller->callees |= own->bits;
        else if (site->op == site->name && parent->op == NAME_NONE)
            of_caller->operators |= own->bits;
    }
    free(largest);
}

void functions_list(const struct sites *sites, enum grouping by, struct functions *functions)
{
    if (by != BY_FRAME && by != BY_STACK)
        return;
    uint32_t count = names_count(&sites->trace->names);
    struct listed_name *names = alloc_zeroed(count, sizeof *names);
    for (uint32_t i = 0; i < count; i++)
        names[i] = list_name(sites, i, functions);
    find_behaviours(sites, names, functions);
    free(names);
}

void functions_free(struct functions *functions)
{
    names_free(&functions->frames);
    free(functions->list.items);
    names_free(&functions->texts);
    *functions = (struct functions){0};
}
