/* files.h - whole reads and writes, scratch files and folders. */
#ifndef TRACEPEAK_BASE_FILES_H
#define TRACEPEAK_BASE_FILES_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>

/* Both leave the cause in errno. A file that ends early gives EIO. */
bool files_write(int descriptor, const void *data, size_t length);
bool files_read_at(int descriptor, void *data, size_t length, uint64_t offset);

/* A file in TMPDIR that has no name, so nothing is left of it however the program ends. -1 on failure. */
int files_open_scratch(struct error *error);
/* Words errno for a scratch file, and returns false. */
bool files_scratch_failed(struct error *error);

/* Makes the folder and its parents. */
bool files_make_folder(const char *path, struct error *error);
bool files_is_folder(const char *path);
bool files_exists(const char *path);
/* The caller frees the result. */
char *files_join(const char *folder, const char *name);

#endif
