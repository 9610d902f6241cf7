/* thread.h - a thread of the recorded program, and the key by which a table of names numbers it. */
#ifndef TRACEPEAK_MODEL_THREAD_H
#define TRACEPEAK_MODEL_THREAD_H

#include "base/buffer.h"

/* The texts are borrowed, and as the file gives them: most often numbers, but also "Spans" or "stream 7". */
struct thread_name {
    struct slice process;
    struct slice thread;
};

/* Sets `key` to the process, a NUL and the thread. */
static inline void thread_key_write(struct buffer *key, struct thread_name name)
{
    key->length = 0;
    buffer_append(key, name.process.data, name.process.length);
    buffer_append(key, "", 1);
    buffer_append(key, name.thread.data, name.thread.length);
}

/* Splits a key that thread_key_write wrote. The result points into the key. */
static inline struct thread_name thread_key_split(struct slice key)
{
    struct slice process = slice_of(key.data);
    return (struct thread_name){
        .process = process,
        .thread = slice_between(key.data + process.length + 1, key.data + key.length),
    };
}

#endif
