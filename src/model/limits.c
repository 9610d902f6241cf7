#include "model/limits.h"

#include "base/units.h"

struct run_limits run_limits = {
    .name_bytes = GIB, .live_blocks = 20000000, .device_spans = 5000000, .history_blocks = 10000000};
