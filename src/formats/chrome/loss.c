#include "formats/chrome/loss.h"

#include "base/order.h"
#include "base/text_match.h"

#include <string.h>

enum {
    LONGEST_HARMLESS_ZEROS = 64, /* in a row; a memory event is longer */
    MOST_HARMLESS_CONTROLS = 12, /* in all; a hundred random bytes hold about as many */
};

static uint64_t count_marks(struct slice text, const char *mark)
{
    const char *end = text.data + text.length;
    const char *at = text.data;
    uint64_t count = 0;
    for (;;) {
        const char *found = memmem(at, (size_t)(end - at), mark, strlen(mark));
        if (!found)
            return count;
        count++;
        at = found + 1;
    }
}

uint64_t loss_count_device_keys(struct slice text)
{
    return count_marks(text, "\"Device Type\"");
}

/* The damage may have hit any one mark of an event, so the mark that is left most often counts. Here are two
 * events, though only one name:
 *
 *     "name": "[mem####"Device Type": 1}}, {"name": "[memory]", "args": {"Device Type": 1
 */
uint64_t loss_count_memory_events(struct slice text)
{
    uint64_t by_name = count_marks(text, "\"[memory]\"") + count_marks(text, "\"[OutOfMemory]\"");
    uint64_t by_device = loss_count_device_keys(text);
    uint64_t by_total = count_marks(text, "\"Total Allocated\"");
    uint64_t by_args = MAXIMUM(by_device, by_total);
    return MAXIMUM(by_name, by_args);
}

/* After a crash, a file system may give NULs for the blocks that were never written. If they start in one
 * name and end in another, the two events read as one. A name can hold a few NULs, but not so many:
 *
 *     {"ph": "X", "name": "aten::<4,096 NULs>::add", "ts": 9}
 */
bool loss_is_zero_filled(struct slice text)
{
    size_t run = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\0')
            run++;
        else
            run = 0;
        if (run > LONGEST_HARMLESS_ZEROS)
            return true;
    }
    return false;
}

/* Text that is merely mangled has few control bytes, such as those of a terminal's colours. Another file's
 * data has many, and NULs are among them:
 *
 *     {"ph": "X", "na<1f 8b 08 00 02 03 ed 1d 07 10 04 9a 16 01 0e 05 ...>
 */
bool loss_is_overwritten(struct slice text)
{
    size_t controls = 0;
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] < ' ' && !text_is_space(text.data[i]))
            controls++;
        if (controls > MOST_HARMLESS_CONTROLS)
            return true;
    }
    return false;
}
