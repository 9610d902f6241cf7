/* paths.h - shortens the paths of a snapshot's Python files to what tells them apart, so that two runs from
 * different folders or machines give their frames the same names:
 *
 *     /env/lib/python3.12/site-packages/transformers/loss.py    transformers/loss.py, as the profiler has it
 *     /opt/pytorch/torch/optim/optimizer.py                     torch/optim/optimizer.py
 *     /usr/lib/python3.12/multiprocessing/spawn.py              multiprocessing/spawn.py
 *     /home/user/project/scripts/../train.py                    train.py
 *     /home/user/project/{vision,text}/model.py                 vision/model.py and text/model.py
 *
 * Time and memory follow the length of all distinct paths. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_PATHS_H
#define TRACEPEAK_FORMATS_SNAPSHOT_PATHS_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/map.h"
#include "base/names.h"

#include <stdbool.h>
#include <stdint.h>

struct short_path {
    struct slice text;    /* valid until paths_free */
    struct slice package; /* the installed one that it lies in; empty if it is none's */
};

/* A zeroed struct is empty. */
struct paths {
    struct names tidied;
    struct names parts;      /* of folders and files */
    struct map endings;      /* from an ending and the part before it to that longer ending */
    ARRAY(uint32_t) sharers; /* by ending: how many of the user's own files end so */
    struct buffer pytorch;   /* its folder, with the last slash, if it runs from its source */
    struct buffer scratch;
};

/* Returns the path's number for paths_shorten. Add all paths before shortening any. */
uint32_t paths_add(struct paths *paths, const char *path);

struct short_path paths_shorten(struct paths *paths, uint32_t number);

void paths_free(struct paths *paths);

#endif
