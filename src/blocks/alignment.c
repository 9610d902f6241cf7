#include "blocks/alignment.h"

#include "base/map.h"

#include <stdlib.h>

/* Scores */

enum {
    COST_OF_EDIT = 100,
    COST_OF_MOVE = 150, /* It is more than one pair gains without its size. */
    GAIN_OF_NAME = 80,
    GAIN_OF_SIZE = 60, /* Unequal sizes cost nothing, since they are what the user is looking for. */
    LEAST_GAIN = 1,    /* A line that has changed where it stands is still that line. */
};

/* What a set adds to a pair's gain if both lines have all of it, and if they share none of it. */
struct weight {
    int if_same;
    int if_other;
};

static const struct weight OF_CALLERS = {.if_same = 10, .if_other = -30};
static const struct weight OF_CALLEES = {.if_same = 20, .if_other = -50};
static const struct weight OF_OPERATORS = {.if_same = 20, .if_other = -60};

static int weigh(uint64_t first, uint64_t second, struct weight weight)
{
    if (first == second)
        return weight.if_same;
    int shared = __builtin_popcountll(first & second);
    int all = __builtin_popcountll(first | second);
    return weight.if_other + (weight.if_same - weight.if_other) * shared / all;
}

static bool classes_differ(const struct function *first, const struct function *second)
{
    return first->module_class != NAME_NONE && second->module_class != NAME_NONE &&
           first->module_class != second->module_class;
}

static bool have_one_size(const struct function *first, const struct function *second)
{
    return first->behaviour.largest_block > 0 &&
           first->behaviour.largest_block == second->behaviour.largest_block;
}

static int gain_of_pair(const struct function *now, const struct function *before)
{
    if (classes_differ(now, before))
        return LEAST_GAIN;
    const struct behaviour *first = &now->behaviour;
    const struct behaviour *second = &before->behaviour;
    int gain = GAIN_OF_NAME;
    if (first->largest_block == 0 || second->largest_block == 0)
        return gain;
    if (have_one_size(now, before))
        gain += GAIN_OF_SIZE;
    gain += weigh(first->callers, second->callers, OF_CALLERS);
    gain += weigh(first->callees, second->callees, OF_CALLEES);
    /* A snapshot may have been recorded without operators. */
    if (first->operators != 0 && second->operators != 0)
        gain += weigh(first->operators, second->operators, OF_OPERATORS);
    return MAXIMUM(gain, LEAST_GAIN);
}

/* Namesakes: the lines that have one function's name */

/* A line under a key by which it is found. */
struct keyed_line {
    uint64_t key;
    struct source_line *line;
};

/* By key, and then in the order of the file. */
typedef ARRAY(struct keyed_line) line_index;

struct namesakes {
    const struct keyed_line *items;
    size_t count;
};

static uint64_t name_key(const struct source_line *line)
{
    return line->function.name;
}

static uint64_t method_key(const struct source_line *line)
{
    return map_pair(line->function.module_class, line->function.name);
}

static int compare_keyed_lines(const void *a, const void *b)
{
    const struct keyed_line *first = a;
    const struct keyed_line *second = b;
    return first->key != second->key ? ORDER(first->key, second->key) : ORDER(first->line, second->line);
}

static line_index index_lines(struct source_lines lines, uint64_t (*key_of)(const struct source_line *))
{
    line_index index = {0};
    ARRAY_RESERVE(index, lines.count);
    ARRAY_EACH (line, lines)
        *ARRAY_PUSH(index) = (struct keyed_line){.key = key_of(line), .line = line};
    ARRAY_SORT(index, compare_keyed_lines);
    return index;
}

/* How many lines of the index come before that key and line number. */
static size_t count_before(const line_index *index, uint64_t key, int64_t line)
{
    size_t start = 0;
    size_t too_late = index->count;
    while (start < too_late) {
        size_t middle = start + (too_late - start) / 2;
        const struct keyed_line *found = &index->items[middle];
        if (found->key < key || (found->key == key && found->line->function.line < line))
            start = middle + 1;
        else
            too_late = middle;
    }
    return start;
}

/* How many lines with that key have that line number or a later one. */
static size_t count_from(const line_index *index, uint64_t key, int64_t line)
{
    return count_before(index, key + 1, 0) - count_before(index, key, line);
}

static struct namesakes find_namesakes(const line_index *index, uint64_t key)
{
    return (struct namesakes){.items = index->items + count_before(index, key, 0),
                              .count = count_from(index, key, 0)};
}

/* The line with the same number and function's name, or NULL. */
static struct source_line *find_unmoved(const line_index *by_name, const struct source_line *line)
{
    size_t place = count_before(by_name, name_key(line), line->function.line);
    if (place == by_name->count || by_name->items[place].key != name_key(line))
        return NULL;
    struct source_line *found = by_name->items[place].line;
    return found->function.line == line->function.line ? found : NULL;
}

/* The best series of pairs */

/* One pair, as the end of the best series that leads to it. */
struct series {
    struct source_line *now;
    struct source_line *before;
    int64_t score;
    uint32_t previous; /* the series without this pair */
};

/* The first series has no pairs, and the shift 0. */
enum { EMPTY_SERIES = 0 };

struct aligner {
    struct source_lines now;
    struct source_lines before;
    line_index now_by_name;
    line_index before_by_name;
    size_t reach;
    bool seeks_moves; /* among the lines that the first series left */

    ARRAY(struct series) series;
    struct map best_by_shift;
    uint32_t *best_by_end; /* a Fenwick tree over the places in `before` */
};

static int64_t shift_of(const struct source_line *now, const struct source_line *before)
{
    return now->function.line - before->function.line;
}

/* The best series that ends above that line of the earlier run. */
static uint32_t best_series_above(const struct aligner *aligner, const struct source_line *before)
{
    uint32_t best = EMPTY_SERIES;
    for (size_t node = (size_t)(before - aligner->before.items); node > 0; node &= node - 1)
        if (aligner->series.items[aligner->best_by_end[node]].score > aligner->series.items[best].score)
            best = aligner->best_by_end[node];
    return best;
}

static const struct series *best_series(const struct aligner *aligner)
{
    return &aligner->series.items[best_series_above(aligner, aligner->before.items + aligner->before.count)];
}

/* Lets the pairs of later lines continue that series. */
static void offer_series(struct aligner *aligner, uint32_t number)
{
    const struct series *series = &aligner->series.items[number];
    map_put(&aligner->best_by_shift, (uint64_t)shift_of(series->now, series->before), number);
    size_t node = (size_t)(series->before - aligner->before.items) + 1;
    for (; node <= aligner->before.count; node += node & -node)
        if (series->score > aligner->series.items[aligner->best_by_end[node]].score)
            aligner->best_by_end[node] = number;
}

static void try_pair(struct aligner *aligner, struct source_line *now, struct source_line *before)
{
    uint32_t previous = best_series_above(aligner, before);
    int64_t score = aligner->series.items[previous].score;
    score -= aligner->seeks_moves ? COST_OF_MOVE : COST_OF_EDIT;
    uint32_t unedited = map_get(&aligner->best_by_shift, (uint64_t)shift_of(now, before));
    if (unedited != MAP_NONE) {
        const struct series *series = &aligner->series.items[unedited];
        if (series->score >= score && series->before != before) {
            previous = unedited;
            score = series->score;
        }
    }
    score += gain_of_pair(&now->function, &before->function);
    *ARRAY_PUSH(aligner->series) =
        (struct series){.now = now, .before = before, .score = score, .previous = previous};
}

static size_t distance(size_t first, size_t second)
{
    return first > second ? first - second : second - first;
}

static void try_namesakes(struct aligner *aligner, struct source_line *line)
{
    struct source_line *unmoved = find_unmoved(&aligner->before_by_name, line);
    if (unmoved && !unmoved->partner)
        try_pair(aligner, line, unmoved);

    /* The partner likely follows the best series so far. After a large edit, it rather has as many namesakes
     * below it as this line has. */
    uint64_t key = name_key(line);
    struct namesakes others = find_namesakes(&aligner->before_by_name, key);
    const struct source_line *latest = best_series(aligner)->before;
    size_t past_series = count_from(&aligner->before_by_name, key, latest ? latest->function.line : 0);
    size_t below = count_from(&aligner->now_by_name, key, line->function.line);
    const size_t centres[] = {others.count - past_series, others.count - MINIMUM(below, others.count)};
    for (size_t side = 0; side < COUNT_OF(centres); side++) {
        size_t end = MINIMUM(centres[side] + aligner->reach + 1, others.count);
        for (size_t i = centres[side] - MINIMUM(centres[side], aligner->reach); i < end; i++) {
            struct source_line *other = others.items[i].line;
            bool was_tried = other == unmoved || (side > 0 && distance(i, centres[0]) <= aligner->reach);
            if (!was_tried && !other->partner)
                try_pair(aligner, line, other);
        }
    }
}

/* Lines that have a partner can be paired only with that. They still show their neighbours' shift. Code moves
 * in one piece, so a move ends at such a line. */
static const struct series *find_best_series(struct aligner *aligner)
{
    aligner->series.count = 0;
    *ARRAY_PUSH(aligner->series) = (struct series){0};
    if (!aligner->seeks_moves)
        map_put(&aligner->best_by_shift, 0, EMPTY_SERIES);
    aligner->best_by_end = alloc_zeroed(aligner->before.count + 1, sizeof *aligner->best_by_end);
    ARRAY_EACH (line, aligner->now) {
        size_t first = aligner->series.count;
        if (!line->partner)
            try_namesakes(aligner, line);
        else if (!aligner->seeks_moves)
            try_pair(aligner, line, line->partner);
        else
            map_free(&aligner->best_by_shift);
        for (size_t i = first; i < aligner->series.count; i++)
            offer_series(aligner, (uint32_t)i);
    }
    const struct series *best = best_series(aligner);
    map_free(&aligner->best_by_shift);
    free(aligner->best_by_end);
    return best;
}

/* Pairing */

static void pair(struct source_line *now, struct source_line *before)
{
    now->partner = before;
    before->partner = now;
}

static void pair_series(const struct aligner *aligner, const struct series *series)
{
    for (; series->now; series = &aligner->series.items[series->previous])
        pair(series->now, series->before);
}

/* A name that each run has only once, with its class or without, needs no alignment. */
static void pair_lone_names(const struct aligner *aligner)
{
    line_index now_by_method = index_lines(aligner->now, method_key);
    line_index before_by_method = index_lines(aligner->before, method_key);
    ARRAY_EACH (line, aligner->now) {
        struct namesakes own = find_namesakes(&aligner->now_by_name, name_key(line));
        struct namesakes others = find_namesakes(&aligner->before_by_name, name_key(line));
        if ((own.count > 1 || others.count > 1) && line->function.module_class != NAME_NONE) {
            own = find_namesakes(&now_by_method, method_key(line));
            others = find_namesakes(&before_by_method, method_key(line));
        }
        if (own.count == 1 && others.count == 1 &&
            !classes_differ(&line->function, &others.items[0].line->function))
            pair(line, others.items[0].line);
    }
    free(now_by_method.items);
    free(before_by_method.items);
}

/* Whether two lines are different code, whatever their sizes. */
static bool do_other_work(const struct function *now, const struct function *before)
{
    if (classes_differ(now, before))
        return true;
    const struct behaviour *first = &now->behaviour;
    const struct behaviour *second = &before->behaviour;
    if (first->largest_block == 0 || second->largest_block == 0)
        return false;
    if (first->callees != second->callees && (first->callees & second->callees) == 0)
        return true;
    return first->operators != 0 && second->operators != 0 && (first->operators & second->operators) == 0;
}

/* Whether one run has all its lines of that name at the same numbers in the other, doing the same work. */
static bool is_unmoved(const struct aligner *aligner, struct namesakes own)
{
    size_t pairs = 0;
    ARRAY_EACH (namesake, own) {
        const struct source_line *line = namesake->line;
        const struct source_line *other = find_unmoved(&aligner->before_by_name, line);
        if (line->partner && line->partner != other)
            return false;
        if (other && do_other_work(&line->function, &other->function))
            return false;
        if (other)
            pairs++;
    }
    return pairs == own.count || pairs == count_from(&aligner->before_by_name, own.items[0].key, 0);
}

static void pair_with_unmoved(const struct aligner *aligner, struct source_line *line)
{
    struct source_line *other = find_unmoved(&aligner->before_by_name, line);
    if (other && !line->partner && !other->partner)
        pair(line, other);
}

/* Twice the batch turns the sizes h, 2h, 4h into 2h, 4h, 8h, which looks like a shift by one line. Sizes
 * therefore have no say in a function whose lines are still there. */
static void pair_unmoved_functions(const struct aligner *aligner)
{
    const line_index *index = &aligner->now_by_name;
    for (size_t start = 0; start < index->count;) {
        struct namesakes own = find_namesakes(index, index->items[start].key);
        if (is_unmoved(aligner, own))
            ARRAY_EACH (namesake, own)
                pair_with_unmoved(aligner, namesake->line);
        start += own.count;
    }
}

/* The series that the file has if nobody edited it. */
struct unedited {
    int64_t score;
    size_t pairs;
};

static struct unedited score_by_line(const struct aligner *aligner)
{
    struct unedited unedited = {0};
    ARRAY_EACH (line, aligner->now) {
        const struct source_line *other = find_unmoved(&aligner->before_by_name, line);
        if (other && (line->partner == other || (!line->partner && !other->partner))) {
            unedited.score += gain_of_pair(&line->function, &other->function);
            unedited.pairs++;
        }
    }
    return unedited;
}

static void pair_by_line(const struct aligner *aligner)
{
    ARRAY_EACH (line, aligner->now)
        pair_with_unmoved(aligner, line);
}

/* Lines 10 and 20 may have become 20 and 30, or one function may have gone and another come. It takes a third
 * line, or a block of the same size, to part two lines that have one number and behave alike. */
static bool may_be_chance(const struct aligner *aligner, const struct series *series)
{
    enum { PAIRS_THAT_SHOW_A_SHIFT = 3 };
    size_t pairs = 0;
    bool parts_equals = false;
    for (; series->now; series = &aligner->series.items[series->previous]) {
        const struct function *now = &series->now->function;
        const struct function *before = &series->before->function;
        pairs++;
        if (pairs == PAIRS_THAT_SHOW_A_SHIFT || have_one_size(now, before))
            return false;
        const struct source_line *unmoved = find_unmoved(&aligner->before_by_name, series->now);
        if (unmoved && unmoved != series->before &&
            gain_of_pair(now, &unmoved->function) >= gain_of_pair(now, before))
            parts_equals = true;
    }
    return parts_equals;
}

static int64_t pair_lines(struct aligner *aligner)
{
    pair_lone_names(aligner);
    pair_unmoved_functions(aligner);
    struct unedited unedited = score_by_line(aligner);
    if (unedited.pairs == aligner->now.count && unedited.pairs == aligner->before.count) {
        pair_by_line(aligner);
        return unedited.score;
    }
    const struct series *best = find_best_series(aligner);
    int64_t score = best->score;
    if (score <= unedited.score || may_be_chance(aligner, best)) {
        pair_by_line(aligner);
        return unedited.score;
    }
    pair_series(aligner, best);

    /* Code that has moved past other code is out of order, and makes a series of its own. */
    enum { MOST_MOVES = 4 };
    aligner->seeks_moves = true;
    for (size_t move = 0; move < MOST_MOVES && best->now; move++) {
        best = find_best_series(aligner);
        pair_series(aligner, best);
    }
    return score;
}

int64_t alignment_pair(struct source_lines now, struct source_lines before, size_t reach)
{
    ARRAY_EACH (line, now)
        line->partner = NULL;
    ARRAY_EACH (line, before)
        line->partner = NULL;
    if (now.count == 0 || before.count == 0)
        return 0;
    struct aligner aligner = {
        .now = now,
        .before = before,
        .now_by_name = index_lines(now, name_key),
        .before_by_name = index_lines(before, name_key),
        .reach = reach,
    };
    int64_t score = pair_lines(&aligner);
    free(aligner.now_by_name.items);
    free(aligner.before_by_name.items);
    free(aligner.series.items);
    return score;
}
