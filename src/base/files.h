/* files.h - whole reads and writes, scratch files and folders. Each function is a few system calls. */
#ifndef TRACEPEAK_BASE_FILES_H
#define TRACEPEAK_BASE_FILES_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes all of the bytes. Returns false on failure, with the cause in errno. */
bool files_write(int descriptor, const void *data, size_t length);

/* Reads exactly `length` bytes at `offset`; many threads can share the descriptor. Returns false on failure,
 * with the cause in errno. A file that ends early gives EIO. */
bool files_read_at(int descriptor, void *data, size_t length, uint64_t offset);

/* Opens a file in TMPDIR that has no name, so nothing is left of it however the program ends. The caller
 * closes the descriptor. Returns -1 and fills `error` on failure. */
int files_open_scratch(struct error *error);

/* Makes a new folder in TMPDIR that only the user can read, and returns its absolute path, which the caller
 * frees. Returns NULL and fills `error` on failure. */
char *files_make_scratch_folder(struct error *error);

/* Removes the folder and all in it, as far as it can. It follows no link. */
void files_remove_tree(const char *folder);

/* Fills `error` from errno, after a read or write of a scratch file has failed. */
void files_describe_scratch_failure(struct error *error);

/* Makes the folder and its parents, unless they exist. Returns false and fills `error` on failure. */
bool files_make_folder(const char *path, struct error *error);

/* Both follow links, and are false for a path that cannot be looked at. */
bool files_is_folder(const char *path);
bool files_exists(const char *path);

/* FOLDER/NAME without a doubled slash, or just NAME if the folder is empty. The caller frees the result. */
char *files_join(const char *folder, const char *name);

#endif
