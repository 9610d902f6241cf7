/* builder.h - how every reader fills a trace. A reader numbers its names, threads and devices here, adds
 * records that carry those numbers, in any order, and states what else its file says:
 *
 *     uint16_t device;
 *     if (!builder_add_device(builder, key, &device, error))
 *         return false;
 *     uint32_t thread = builder_add_thread(builder, (struct thread_name){0});
 *     builder_add_record(builder, &(struct record){
 *         .kind = RECORD_MEMORY, .time = 1000, .device = device, .thread = thread,
 *         .memory = {.bytes = 512, .total = 512, .reserved = UNKNOWN}});
 *     builder_count_events(builder, 1);
 *
 * The builder works out the rest: the order, the steps, each device's first events, and what the trace has.
 * It keeps all that it is given, so leaving out what is not wanted (model/wants.h) is up to the reader.
 * Every span needs a thread, and under WANT_BLOCKS every memory event; a format without threads adds one with
 * an empty name, as above. Memory events of several processes are told apart by their threads.
 * Memory follows the number of distinct names, devices and steps. One thread at a time.
 * Times are nanoseconds, at most LATEST_TIME from 0. */
#ifndef TRACEPEAK_MODEL_BUILDER_H
#define TRACEPEAK_MODEL_BUILDER_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/damage.h"
#include "model/device.h"
#include "model/extent.h"
#include "model/thread.h"
#include "model/trace.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

enum { BUILDER_MOST_DEVICES = 1024 };

/* No allocation, free or total may be further from 0, so that the sum of any two fits in 64 bits. */
#define BUILDER_LARGEST_SIZE (INT64_C(1) << 61)

/* A store's memory follows its number of batches, so a batch should have about this many records. Single
 * ones wait until there are so many. */
enum { BUILDER_BATCH_RECORDS = 16384 };

struct builder;

/* Starts to fill `trace`, which must be empty and must outlive the builder. */
struct builder *builder_new(struct trace *trace);

/* Completes the trace; only builder_free may follow. Returns false and fills `error` if a store has failed,
 * or if the sizes are too large to be added up. */
bool builder_finish(struct builder *builder, struct error *error);

/* Frees the builder. The trace stays, finished or not, and its owner calls trace_free. */
void builder_free(struct builder *builder);

/* These three give the number for a record's `span.name`, `span.shapes` and `thread`; equal texts get the
 * same number. They copy the text. In a name or in shapes, bytes that are not UTF-8 become U+FFFD. */
uint32_t builder_add_name(struct builder *builder, struct slice name);
uint32_t builder_add_shapes(struct builder *builder, struct slice shapes);
uint32_t builder_add_thread(struct builder *builder, struct thread_name name);

/* The name with that number. It is valid until the next one is added. */
struct slice builder_name(const struct builder *builder, uint32_t number);

/* States, before any record is added, that the trace is a snapshot. Its memory events carry stacks in place
 * of threads, and its spans are on `main_thread` unless they are of the backward pass. */
void builder_use_stacks(struct builder *builder, uint32_t main_thread);

/* Copies the frames, outermost first, and returns the stack's number. Only the flags of `facts` are used. */
uint32_t builder_add_stack(struct builder *builder, const carried_frame_list *frames,
                           struct carried_stack facts);

/* The stacks so far. Their lists move when another is added. */
const struct stacks *builder_stacks(const struct builder *builder);

/* States that calls whose path starts with this folder lie in an installed package. */
void builder_add_package(struct builder *builder, struct slice name);

/* Both add to what was there before the first event. A reader that gives the layout gives all of that. */
void builder_add_older_block(struct builder *builder, struct older_block block);
void builder_add_older_segment(struct builder *builder, struct older_segment segment);

/* States that the trace has the layout. It takes the allocator's lists, which must have the pool of each
 * segment and each failed request, and leaves it empty. */
void builder_set_layout(struct builder *builder, struct allocator_info *allocator);

/* States that the records' times only give their order. */
void builder_note_no_clock(struct builder *builder);

/* Sets `number` to the one for a record's `device`. Returns false and fills `error` if the device would be
 * one more than BUILDER_MOST_DEVICES. */
bool builder_add_device(struct builder *builder, struct device_key key, uint16_t *number,
                        struct error *error);

/* Like builder_add_device, for the counter of that name, from device_write_counter_name. Each of its memory
 * events has a sample as its total, and the change since the last as its bytes. */
bool builder_add_counter(struct builder *builder, const char *name, uint16_t *number, struct error *error);

/* Copies the NAME:KEY of a counter that the user could choose. */
void builder_list_counter(struct builder *builder, struct slice choice);

/* Copies one memory event or one whole span. Records that tie keep the order in which they were added. */
void builder_add_record(struct builder *builder, const struct record *record);

/* Like builder_add_record for each record of the batch, but quicker. They must be in the order of
 * record_sort, and be all memory events, all host spans or all GPU spans. */
void builder_add_batch(struct builder *builder, const record_list *batch);

/* A failure of the scratch file sticks, and builder_finish reports it. This lets a reader stop early: it
 * returns false and fills `error` if there has been one, or if the names have passed their limit. */
bool builder_check(const struct builder *builder, struct error *error);

/* The trace as it stands, for its threads, its devices and the extent of its memory events so far. */
const struct trace *builder_peek(struct builder *builder);

/* Adds to the number of events in the file, which includes those that are not kept. */
void builder_count_events(struct builder *builder, uint64_t count);

void builder_count_async_spans(struct builder *builder, uint64_t count);
void builder_set_producer(struct builder *builder, enum producer producer);

/* Says that `record` wrote the file, with that many steps. */
void builder_set_recording(struct builder *builder, int64_t steps);

/* Adds to the trace's set of lacks. */
void builder_add_lacks(struct builder *builder, unsigned lacks);

/* States that spans which start no later than `time` may have started earlier than they seem to. */
void builder_cut_until(struct builder *builder, int64_t time);

/* Adds the note "CAUSE; DETAIL", and copies both texts. */
void builder_add_note(struct builder *builder, const char *cause, const char *detail);

/* Widens the extent of the work. Which spans are work depends on the format, and those that are not kept
 * count too, so the builder does not take this from the records. */
void builder_add_work(struct builder *builder, struct extent work);

/* States that the file has PyTorch's operators, even if none is kept. Its spans of no known category then
 * do not stand in for operators. */
void builder_note_operators(struct builder *builder);

/* Sets the size in bytes of the memory of the device with that number. */
void builder_set_capacity(struct builder *builder, uint16_t device, int64_t bytes);

/* Sets how many of those bytes PyTorch could use. */
void builder_set_room(struct builder *builder, uint16_t device, int64_t bytes);

/* Sets the name of the device's product, such as "NVIDIA H100", and copies as much of the text as fits. */
void builder_set_product(struct builder *builder, uint16_t device, const char *product);

/* Sets the rank of the process in a distributed job, and the number of ranks. Either may be UNKNOWN. */
void builder_set_rank(struct builder *builder, int64_t rank, int64_t world_size);

/* Copies the name of the machine that the process ran on. */
void builder_set_host(struct builder *builder, const char *host);

/* Sets the time, at most LATEST_TIME from 0, from which the file's times count. */
void builder_set_clock_base(struct builder *builder, int64_t base);

/* Appends a cycle, which must start after the one before. That one ends there at the latest. */
void builder_add_cycle(struct builder *builder, struct cycle cycle);

/* States that damaged text may have stood for memory events of those times. -LATEST_TIME and LATEST_TIME
 * leave an end open. */
void builder_add_doubt(struct builder *builder, int64_t from, int64_t to);

/* Adds the warning "CAUSE; CONSEQUENCE" for one kind of damage, and copies both texts. Add the worst first:
 * a refusal quotes the first one. */
void builder_add_damage(struct builder *builder, enum damage_cost cost, const char *cause,
                        const char *consequence);

/* Hands the file's extras to the trace, which releases them. Call it at most once. */
void builder_set_extras(struct builder *builder, struct trace_extras *extras);

#endif
