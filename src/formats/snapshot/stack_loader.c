#include "formats/snapshot/stack_loader.h"

#include "base/map.h"
#include "base/text_match.h"
#include "formats/snapshot/paths.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Paths and function names are cut to this length, which bounds the cost of a frame. No real one comes near
 * it. */
enum { LONGEST_NAME_PART = 1024 };

struct frame_facts {
    uint32_t name; /* in the trace; NAME_NONE until it is needed */
    uint32_t path; /* of a Python frame */
    bool starts_backward;
    bool can_open_backward_thread;
    bool calls_backward;
    bool is_optimizer_step;
    bool calls_model;
    enum purpose purpose;
};

struct known_stack {
    bool is_loaded;
    struct loaded_stack loaded;
};

struct stack_loader {
    struct builder *builder;
    const struct snapshot_contents *contents;
    struct paths paths;
    struct frame_facts *frames;             /* by number */
    struct known_stack *stacks;             /* likewise */
    struct known_stack *stacks_in_backward; /* likewise */
    bool has_native_frames;

    /* Scratch space. */
    frame_number_list numbers;
    carried_frame_list carried;
    struct buffer name;
};

struct stack_loader *stack_loader_new(struct builder *builder, const struct snapshot_contents *contents)
{
    const struct call_stacks *stacks = &contents->stacks;
    uint32_t frame_count = call_stacks_frame_count(stacks);
    struct stack_loader *loader = alloc_zeroed(1, sizeof *loader);
    *loader = (struct stack_loader){
        .builder = builder,
        .contents = contents,
        .frames = alloc_zeroed(frame_count + 1, sizeof *loader->frames),
        .stacks = alloc_zeroed(names_count(&stacks->parts) + 1, sizeof *loader->stacks),
        .stacks_in_backward = alloc_zeroed(names_count(&stacks->parts) + 1, sizeof *loader->stacks),
    };
    struct map paths_of_files = {0};
    for (uint32_t number = 1; number <= frame_count; number++) {
        loader->frames[number].name = NAME_NONE;
        if (call_stacks_kind(stacks, number) != FRAME_PYTHON) {
            loader->has_native_frames = true;
            continue;
        }
        uint32_t file = call_stacks_frame(stacks, number).file;
        if (map_get(&paths_of_files, file) == MAP_NONE)
            map_put(&paths_of_files, file, paths_add(&loader->paths, names_text(&contents->texts, file)));
        loader->frames[number].path = map_get(&paths_of_files, file);
    }
    map_free(&paths_of_files);
    return loader;
}

static void learn_python_frame(struct stack_loader *loader, struct call_frame frame,
                               struct frame_facts *facts)
{
    struct short_path path = paths_shorten(&loader->paths, facts->path);
    const char *function = names_text(&loader->contents->texts, frame.function);
    loader->name.length = 0;
    buffer_printf(&loader->name, "%.*s(%" PRId64 "): %.*s", (int)MINIMUM(path.text.length, LONGEST_NAME_PART),
                  path.text.data, frame.line, LONGEST_NAME_PART, function);
    if (path.package.length > 0)
        builder_add_package(loader->builder, path.package);

    facts->is_optimizer_step =
        slice_is(path.text, "torch/optim/optimizer.py") && strcmp(function, "wrapper") == 0;
    facts->starts_backward =
        slice_is(path.text, "torch/autograd/graph.py") && strcmp(function, "_engine_run_backward") == 0;
    facts->calls_backward = slice_is(path.text, "torch/autograd/__init__.py") &&
                            (strcmp(function, "backward") == 0 || strcmp(function, "grad") == 0);
    facts->purpose = pytorch_purpose_of_frame(buffer_text(&loader->name));
    /* A snapshot has no frame for the built-in that makes the buckets again, so its caller stands for it. */
    if (slice_is(path.text, "torch/nn/parallel/distributed.py") && strcmp(function, "_pre_forward") == 0)
        facts->purpose = PURPOSE_BUCKETS;
    facts->calls_model =
        strcmp(function, "forward") == 0 ||
        (slice_is(path.text, "torch/nn/modules/module.py") && strcmp(function, "_call_impl") == 0) ||
        (slice_is(path.text, "torch/utils/checkpoint.py") && strcmp(function, "recompute_fn") == 0);
    /* The engine calls into Python for a Function, a hook, a checkpoint or a subclass of Tensor. No other
     * thread starts there. */
    facts->can_open_backward_thread =
        slice_starts(path.text, "torch/autograd/") || slice_is(path.text, "torch/utils/checkpoint.py") ||
        slice_is(path.text, "torch/utils/hooks.py") || slice_starts(path.text, "torch/distributed/fsdp/") ||
        slice_starts(path.text, "torch/distributed/_composable/fsdp/") ||
        strcmp(function, "__torch_dispatch__") == 0;
}

static const struct frame_facts *learn_frame(struct stack_loader *loader, uint32_t number)
{
    struct frame_facts *facts = &loader->frames[number];
    if (facts->name != NAME_NONE)
        return facts;
    const struct call_stacks *stacks = &loader->contents->stacks;
    struct call_frame frame = call_stacks_frame(stacks, number);
    if (call_stacks_kind(stacks, number) == FRAME_PYTHON)
        learn_python_frame(loader, frame, facts);
    else
        call_stacks_write_native_name(&loader->name, names_text(&loader->contents->texts, frame.function));
    facts->name = builder_add_name(loader->builder, buffer_slice(&loader->name));
    return facts;
}

static void push_unnamed_node(struct stack_loader *loader)
{
    uint32_t name = builder_add_name(loader->builder, slice_of(UNNAMED_NODE));
    *ARRAY_PUSH(loader->carried) = (struct carried_frame){.name = name, .kind = CARRIED_NODE};
}

/* The innermost of the passes decides: a closure's run inside the optimizer's step, and an optimizer may step
 * in a hook of the backward pass. */
static void enter_backward(struct stack_loader *loader, struct carried_stack *stack)
{
    if (loader->carried.count == 0 || ARRAY_LAST(loader->carried).kind != CARRIED_NODE)
        push_unnamed_node(loader);
    stack->in_backward = true;
    stack->in_optimizer = false;
    stack->in_model = false;
}

static void push_call(struct stack_loader *loader, const struct frame_facts *facts,
                      struct carried_stack *stack)
{
    if (loader->carried.count == 0 && facts->can_open_backward_thread)
        enter_backward(loader, stack);
    *ARRAY_PUSH(loader->carried) = (struct carried_frame){.name = facts->name, .kind = CARRIED_CALL};
    if (facts->starts_backward)
        enter_backward(loader, stack);
    if (facts->is_optimizer_step) {
        stack->in_optimizer = true;
        stack->in_model = false;
    }
    if (facts->calls_model)
        stack->in_model = true;
    /* What an optimizer's constructor calls makes state too, but what DDP calls makes no buckets. */
    if (stack->purpose != PURPOSE_STATE)
        stack->purpose = facts->purpose;
}

/* Appends to `carried`. The engine's frame gives a node, which the next frame may name. */
static void push_frame(struct stack_loader *loader, uint32_t number, struct carried_stack *stack)
{
    enum frame_kind kind = call_stacks_kind(&loader->contents->stacks, number);
    if (kind == FRAME_WORKSPACE) {
        stack->purpose = PURPOSE_WORKSPACE;
        return;
    }
    const struct frame_facts *facts = learn_frame(loader, number);
    if (kind == FRAME_PYTHON)
        push_call(loader, facts, stack);
    else if (kind == FRAME_OPERATOR)
        *ARRAY_PUSH(loader->carried) = (struct carried_frame){.name = facts->name, .kind = CARRIED_OPERATOR};
    else if (kind == FRAME_ENGINE)
        enter_backward(loader, stack);
    else if (loader->carried.count > 0 && ARRAY_LAST(loader->carried).kind == CARRIED_NODE)
        ARRAY_LAST(loader->carried).name = facts->name;
}

static uint64_t find_root(const struct stack_loader *loader)
{
    if (loader->numbers.count == 0)
        return 0;
    struct call_frame frame = call_stacks_frame(&loader->contents->stacks, loader->numbers.items[0]);
    return map_pair(frame.file + 1, frame.function);
}

/* `facts` are what is known of the stack before its frames are seen. */
static struct loaded_stack load(struct stack_loader *loader, uint32_t stack, struct carried_stack facts,
                                struct known_stack *known)
{
    if (known->is_loaded)
        return known->loaded;
    call_stacks_list(&loader->contents->stacks, stack, &loader->numbers);
    loader->carried.count = 0;
    if (facts.in_backward)
        push_unnamed_node(loader);
    bool calls_backward = false;
    ARRAY_EACH (number, loader->numbers) {
        push_frame(loader, *number, &facts);
        if (loader->frames[*number].calls_backward)
            calls_backward = true;
    }
    known->is_loaded = true;
    known->loaded = (struct loaded_stack){
        .number = builder_add_stack(loader->builder, &loader->carried, facts),
        .root = find_root(loader),
        .in_backward = facts.in_backward,
        .in_optimizer = facts.in_optimizer,
        .in_model = facts.in_model,
        .calls_backward = calls_backward,
    };
    return known->loaded;
}

struct loaded_stack stack_loader_load(struct stack_loader *loader, uint32_t stack)
{
    return load(loader, stack, (struct carried_stack){0}, &loader->stacks[stack]);
}

struct loaded_stack stack_loader_load_in_backward(struct stack_loader *loader, uint32_t stack)
{
    return load(loader, stack, (struct carried_stack){.in_backward = true},
                &loader->stacks_in_backward[stack]);
}

bool stack_loader_has_native_frames(const struct stack_loader *loader)
{
    return loader->has_native_frames;
}

void stack_loader_free(struct stack_loader *loader)
{
    paths_free(&loader->paths);
    free(loader->frames);
    free(loader->stacks);
    free(loader->stacks_in_backward);
    free(loader->numbers.items);
    free(loader->carried.items);
    buffer_free(&loader->name);
    free(loader);
}
