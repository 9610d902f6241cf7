#include "unit/suite.h"

#include "input/infile.h"
#include "input/stream.h"
#include "unit/input/feed.h"

#include <unistd.h>

enum { PIECE_BYTES = 70001, RING_BYTES = 2 << 20 };

static struct stream *open_over(struct stream *below)
{
    struct stream *stream = prefetch_open(below);
    assert_ptr_not_equal(stream, below);
    return stream;
}

static void bytes_keep_their_order_around_the_ring(void **state)
{
    static const size_t lengths[] = {0, 1, RING_BYTES, RING_BYTES + 600001};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct slice text = feed_text(lengths[i]);
        feed_assert_whole(open_over(feed_stream(text, PIECE_BYTES)), text);
    }
}

static void a_failure_on_the_thread_reaches_the_reader(void **state)
{
    feed_assert_fails(open_over(feed_broken_stream(feed_text(600000), PIECE_BYTES)), "broken");
}

static void a_cut_below_is_seen_from_above(void **state)
{
    struct slice text = feed_text(10);
    struct stream *below = feed_stream(text, PIECE_BYTES);
    below->cut = true;
    assert_int_equal(feed_assert_cut(open_over(below), text), text.length);
}

static void freeing_stops_a_thread_that_has_more_to_give(void **state)
{
    struct slice text = feed_text(RING_BYTES + 600001);
    struct stream *stream = open_over(feed_stream(text, PIECE_BYTES));
    struct error error;
    char first;
    assert_int_equal(stream_fill(stream, &first, 1, &error), 1);
    assert_int_equal(first, text.data[0]);
    stream_free(stream);
}

static void freeing_stops_a_thread_that_waits_for_a_silent_pipe(void **state)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    _Atomic uint64_t progress = 0;
    struct infile file = {.descriptor = ends[0], .progress = &progress};
    struct stream *stream = open_over(infile_stream(&file));

    /* Once the thread has taken this byte, it waits for the rest of its chunk. */
    assert_int_equal(write(ends[1], "x", 1), 1);
    enum { MOST_WAITS = 60000 };
    for (int waits = 0; progress == 0 && waits < MOST_WAITS; waits++)
        usleep(1000);
    assert_int_equal(progress, 1);
    stream_free(stream);
    infile_close(&file);
    close(ends[1]);
}

UNIT_SUITE(prefetch)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_keep_their_order_around_the_ring),
        cmocka_unit_test(a_failure_on_the_thread_reaches_the_reader),
        cmocka_unit_test(a_cut_below_is_seen_from_above),
        cmocka_unit_test(freeing_stops_a_thread_that_has_more_to_give),
        cmocka_unit_test(freeing_stops_a_thread_that_waits_for_a_silent_pipe),
    };
    return cmocka_run_group_tests_name("prefetch", tests, NULL, NULL);
}
