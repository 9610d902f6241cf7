#include "base/threads.h"

#include "base/alloc.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* The default stack of 8 MiB would count against `ulimit -v` many times over. */
enum { STACK_BYTES = 1 << 20 };

size_t threads_available(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

bool threads_start(pthread_t *thread, void *(*work)(void *), void *context)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool started = pthread_create(thread, &attributes, work, context) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

struct loop {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
};

static void *run_loop(void *argument)
{
    struct loop *loop = argument;
    for (size_t index; (index = loop->next++) < loop->count;)
        loop->work(loop->context, index);
    return NULL;
}

void threads_for_each(size_t count, size_t threads, void (*work)(void *context, size_t index), void *context)
{
    struct loop loop = {.count = count, .work = work, .context = context};
    size_t wanted = MINIMUM(count, threads), started = 0;
    pthread_t *helpers = alloc_zeroed(wanted, sizeof *helpers);
    while (started + 1 < wanted && threads_start(&helpers[started], run_loop, &loop))
        started++;
    run_loop(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    free(helpers);
}
