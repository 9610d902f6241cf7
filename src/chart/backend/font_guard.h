/* font_guard.h - turns the crash of a font library that ran out of memory into the program's own message.
 *
 * Pango and GLib abort or trap when an allocation fails, and fontconfig may follow the null pointer. The
 * guard catches those signals while the libraries run, and only then. It covers every thread, because Pango
 * loads fonts on threads of its own. Only one thread may arm and disarm it, and not twice over. */
#ifndef TRACEPEAK_CHART_BACKEND_FONT_GUARD_H
#define TRACEPEAK_CHART_BACKEND_FONT_GUARD_H

/* Until it is disarmed, SIGABRT, SIGTRAP and SIGSEGV call alloc_fail if the process has little memory left,
 * and otherwise go to their earlier handler. What alloc_fail calls must be safe in a signal handler. */
void font_guard_arm(void);

/* Gives the signals their earlier handlers back. */
void font_guard_disarm(void);

/* Calls alloc_fail unless there is enough memory left to load fonts, so that it seldom comes to a crash. */
void font_guard_require_room(void);

#endif
