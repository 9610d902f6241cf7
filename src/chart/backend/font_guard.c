#include "chart/backend/font_guard.h"

#include "base/alloc.h"
#include "base/units.h"

#include <signal.h>

/* Well above what the libraries take for their fonts, caches and threads. */
static const size_t HEADROOM = 48 * MIB;

static const int CRASH_SIGNALS[] = {SIGABRT, SIGTRAP, SIGSEGV};

/* In the order of CRASH_SIGNALS. */
static struct sigaction earlier_actions[COUNT_OF(CRASH_SIGNALS)];

void font_guard_require_room(void)
{
    if (!alloc_has_room(HEADROOM))
        alloc_fail();
}

static void on_crash(int number)
{
    font_guard_require_room();
    /* There is memory to spare, so the crash has another cause. The signal is blocked until this handler
     * returns, and then arrives at the earlier one. */
    font_guard_disarm();
    raise(number);
}

void font_guard_arm(void)
{
    struct sigaction action = {.sa_handler = on_crash};
    sigfillset(&action.sa_mask);
    /* All are saved before any is replaced, since another thread may enter on_crash at once. */
    for (size_t i = 0; i < COUNT_OF(CRASH_SIGNALS); i++)
        sigaction(CRASH_SIGNALS[i], NULL, &earlier_actions[i]);
    for (size_t i = 0; i < COUNT_OF(CRASH_SIGNALS); i++)
        sigaction(CRASH_SIGNALS[i], &action, NULL);
}

void font_guard_disarm(void)
{
    for (size_t i = 0; i < COUNT_OF(CRASH_SIGNALS); i++)
        sigaction(CRASH_SIGNALS[i], &earlier_actions[i], NULL);
}
