#include "formats/sniff.h"

#include "formats/foreign.h"
#include "formats/formats.h"

bool sniff_is_log(struct slice head)
{
    /* Whatever else is wrong with a file that has a trace's keys, formats_read_trace has the better message.
     */
    if (slice_holds(head, "\"traceEvents\"") || slice_holds(head, "\"ph\""))
        return false;
    /* A program may print JSON, such as {"model": "llama"}, before its first timings. */
    if (formats_find(head))
        return slice_holds(head, "Vulkan Timings:");
    return foreign_may_be_log(head);
}
