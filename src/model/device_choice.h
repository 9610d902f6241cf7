/* device_choice.h - which devices the argument of --device chooses.
 * A choice is a list such as "cpu, cuda:1". Each item, in either case, is a device's name, the part of a name
 * before its colon, or "gpu" for every accelerator. A choice of NULL chooses every device. */
#ifndef TRACEPEAK_MODEL_DEVICE_CHOICE_H
#define TRACEPEAK_MODEL_DEVICE_CHOICE_H

#include "base/error.h"
#include "model/trace.h"

#include <stdbool.h>

/* Whether the choice includes the device of that name, such as "cuda:0". */
bool device_choice_includes(const char *choice, const char *device_name);

/* Whether the choice includes any accelerator. */
bool device_choice_includes_gpus(const char *choice);

/* Whether the choice is not NULL, and includes the device `shared`. */
bool device_choice_names_shared(const char *choice);

/* Whether limits skip the device of that name. They skip `shared` and `pinned` unless the choice names them:
 * their size depends on how far a DataLoader is ahead, so identical code could pass once and fail the next
 * time. */
bool device_choice_exempts(const char *choice, const char *device_name);

/* Whether the choice names `pinned`, or a device by its number as "cuda:1" does, that is not among `devices`.
 * If so, it sets `absent` to the first such item. */
bool device_choice_find_absent(const char *choice, const struct names *devices, struct slice *absent);

/* Returns false and fills `error` if an item could not name a device of any trace. */
bool device_choice_check(const char *choice, struct error *error);

/* Like device_choice_check, but an item may also name one of the trace's counters. */
bool device_choice_check_trace(const char *choice, const struct trace *trace, struct error *error);

#endif
