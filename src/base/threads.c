#include "base/threads.h"

#include "base/alloc.h"
#include "base/order.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* The default stack of 8 MiB would count against `ulimit -v` many times over. */
enum { STACK_BYTES = 1 << 20 };

struct loop {
    atomic_size_t next_index;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
};

size_t threads_available(void)
{
#ifdef CPU_COUNT
    /* A scheduler such as Slurm may give the process a few cores of a large machine. */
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
    int status = pthread_create(thread, &attributes, work, context);
    pthread_attr_destroy(&attributes);
    return status == 0;
}

static void *run_loop(void *argument)
{
    struct loop *loop = argument;
    for (;;) {
        size_t index = atomic_fetch_add(&loop->next_index, 1);
        if (index >= loop->count)
            return NULL;
        loop->work(loop->context, index);
    }
}

void threads_for_each(size_t count, size_t threads, void (*work)(void *context, size_t index), void *context)
{
    struct loop loop = {.count = count, .work = work, .context = context};
    size_t wanted = MINIMUM(count, threads);
    pthread_t *others = alloc_zeroed(wanted, sizeof *others);
    size_t started = 0;
    /* The caller's thread is one of those wanted. */
    while (started + 1 < wanted) {
        if (!threads_start(&others[started], run_loop, &loop))
            break;
        started++;
    }
    run_loop(&loop);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    free(others);
}
