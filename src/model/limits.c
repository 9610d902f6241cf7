#include "model/limits.h"

#include "base/units.h"

struct run_limits run_limits = {.name_bytes = GIB,
                                .processes = 10000,
                                .live_blocks = 20000000,
                                .device_spans = 5000000,
                                .unsteady_devices = 128,
                                .stack_depth = 5000,
                                .open_spans = 1000000,
                                .dumped_items = 10000000,
                                .history_blocks = 10000000};
