#include "blocks/lasting.h"

#include "blocks/sites.h"

#include <stdlib.h>

/* An operator has one site in the forward pass and in the optimizer's step, so the part is in each key. */
static uint64_t key_of_site(const struct lasting_block *block)
{
    return map_pair(block->part, block->site);
}

static uint64_t key_of_size(const struct lasting_block *block)
{
    return lasting_key_of_size(block->size, key_of_site(block));
}

static bool has_place(const struct lasting *lasting, const struct lasting_block *block)
{
    return block->follows_forward && block->birth.passes < lasting->forward_starts.count;
}

/* A loop allocates in the same order in each step, even where the sizes change. */
static uint64_t key_of_place(const struct lasting *lasting, const struct lasting_block *block)
{
    uint64_t place = block->serial - lasting->forward_starts.items[block->birth.passes];
    return lasting_key_of_size((int64_t)place, key_of_site(block));
}

uint64_t lasting_key_of_origin(const struct lasting_block *block)
{
    return block->site == NO_FRAMES ? lasting_key_of_size(block->size, 0) : block->site;
}

/* This stands for activations in `short_lives`, and is above every age. */
#define MAKES_ACTIVATIONS (MAP_NONE - 1)

void lasting_note_short_life(struct lasting *lasting, const struct lasting_block *block, enum role role)
{
    if (block->site == NO_FRAMES)
        return;
    uint32_t life = role == ROLE_ACTIVATIONS ? MAKES_ACTIVATIONS : block->age;
    uint32_t longest = map_get(&lasting->short_lives, key_of_site(block));
    if (longest == MAP_NONE || life > longest)
        map_put(&lasting->short_lives, key_of_site(block), life);
}

/* The maps hold this in place of the role of a persistent block that is never freed. */
enum { NEVER_FREED = ROLE_COUNT + 1 };

void lasting_remember(struct lasting *lasting, const struct lasting_block *block)
{
    uint32_t example = block->role == ROLE_PERSISTENT && !block->is_freed ? NEVER_FREED : block->role;
    map_put(&lasting->roles_of_sizes, key_of_size(block), example);
    if (block->site != NO_FRAMES)
        map_put(&lasting->roles_of_sites, key_of_site(block), example);
    if (block->role == ROLE_FORWARD_TEMPORARIES && has_place(lasting, block))
        map_put(&lasting->held_outputs, key_of_place(lasting, block), 0);
}

static enum role role_after(uint32_t example, const struct lasting_block *block)
{
    /* A block that is freed is not one of those that the program keeps to the very end. */
    if (example == NEVER_FREED)
        return block->is_freed ? ROLE_COUNT : ROLE_PERSISTENT;
    return example == MAP_NONE ? ROLE_COUNT : (enum role)example;
}

enum role lasting_role_of_same(const struct lasting *lasting, const struct lasting_block *block)
{
    return role_after(map_get(&lasting->roles_of_sizes, key_of_size(block)), block);
}

enum role lasting_role_of_site(const struct lasting *lasting, const struct lasting_block *block)
{
    enum role role = lasting_role_of_same(lasting, block);
    return role != ROLE_COUNT ? role
                              : role_after(map_get(&lasting->roles_of_sites, key_of_site(block)), block);
}

enum role lasting_role_if_unfinished(const struct lasting *lasting, const struct lasting_block *block,
                                     enum role otherwise)
{
    if (has_place(lasting, block) &&
        map_get(&lasting->held_outputs, key_of_place(lasting, block)) != MAP_NONE)
        return ROLE_FORWARD_TEMPORARIES;
    uint32_t longest = map_get(&lasting->short_lives, key_of_site(block));
    /* Without Python frames a site is only an operator, which makes blocks of several roles. At any one
     * moment nearly all of those that are live are the activations. */
    if (longest == MAKES_ACTIVATIONS)
        return ROLE_ACTIVATIONS;
    if (longest != MAP_NONE && block->age <= longest && lasting_role_of_same(lasting, block) == ROLE_COUNT)
        return block->part == PART_FORWARD ? ROLE_FORWARD_TEMPORARIES : ROLE_OPTIMIZER_TEMPORARIES;
    enum role role = lasting_role_of_site(lasting, block);
    return role == ROLE_COUNT ? otherwise : role;
}

void lasting_free(struct lasting *lasting)
{
    free(lasting->blocks.items);
    free(lasting->passes.items);
    map_free(&lasting->short_lives);
    map_free(&lasting->roles_of_sites);
    map_free(&lasting->roles_of_sizes);
    map_free(&lasting->held_outputs);
    free(lasting->forward_starts.items);
    *lasting = (struct lasting){0};
}
