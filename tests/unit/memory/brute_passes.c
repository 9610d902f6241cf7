#include "unit/memory/brute_passes.h"

static bool is_covered(const struct sample *sample, enum sample_trait trait, int64_t time)
{
    ARRAY_EACH (span, sample->spans)
        if ((span->traits & trait) && span->start <= time && time < span->end)
            return true;
    return false;
}

/* Spans that overlap are one stretch, and spans that only touch are two. */
static bool is_crossed(const struct sample *sample, enum sample_trait trait, int64_t time)
{
    ARRAY_EACH (span, sample->spans)
        if ((span->traits & trait) && span->start < time && time < span->end)
            return true;
    return false;
}

/* The last end of a stretch of nodes after `from` and not after `to`; 0 for none. */
static int64_t last_end_of_a_pass(const struct sample *sample, int64_t from, int64_t to)
{
    int64_t last = 0;
    ARRAY_EACH (node, sample->spans) {
        if (!(node->traits & TRAIT_BACKWARD) || node->end <= from || node->end > to)
            continue;
        if (node->end > last && !is_crossed(sample, TRAIT_BACKWARD, node->end))
            last = node->end;
    }
    return last;
}

static bool has_closures(const struct sample *sample)
{
    ARRAY_EACH (span, sample->spans)
        if ((span->traits & TRAIT_OPTIMIZER) && last_end_of_a_pass(sample, span->start, span->end) != 0)
            return true;
    return false;
}

bool brute_in_backward(const struct sample *sample, int64_t time)
{
    return is_covered(sample, TRAIT_BACKWARD, time);
}

/* The end of the stretch of optimizers' steps around that time. It sets `closure_end` as last_end_of_a_pass.
 */
static int64_t end_of_step(const struct sample *sample, int64_t time, int64_t *closure_end)
{
    int64_t from = time;
    while (is_crossed(sample, TRAIT_OPTIMIZER, from))
        from--;
    int64_t to = time + 1;
    while (is_crossed(sample, TRAIT_OPTIMIZER, to))
        to++;
    *closure_end = last_end_of_a_pass(sample, from, to);
    return to;
}

bool brute_in_closure(const struct sample *sample, int64_t time)
{
    int64_t closure_end = 0;
    if (is_covered(sample, TRAIT_OPTIMIZER, time))
        end_of_step(sample, time, &closure_end);
    return time < closure_end;
}

int64_t brute_optimizer_step(const struct sample *sample, int64_t time)
{
    if (!is_covered(sample, TRAIT_OPTIMIZER, time))
        return 0;
    int64_t closure_end;
    int64_t to = end_of_step(sample, time, &closure_end);
    if (!has_closures(sample))
        return to;
    return closure_end != 0 && time >= closure_end ? to : 0;
}
