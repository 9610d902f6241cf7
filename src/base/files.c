#include "base/files.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRIVATE_FILE_MODE = 0600, NEW_FOLDER_MODE = 0777 };

bool files_write(int descriptor, const void *data, size_t length)
{
    const char *bytes = data;
    size_t done = 0;
    while (done < length) {
        ssize_t written = write(descriptor, bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool files_read_at(int descriptor, void *data, size_t length, uint64_t offset)
{
    char *bytes = data;
    size_t done = 0;
    while (done < length) {
        ssize_t got = pread(descriptor, bytes + done, length - done, (off_t)(offset + done));
        if (got == 0) {
            errno = EIO;
            return false;
        }
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || folder[0] == '\0')
        return "/tmp";
    return folder;
}

void files_describe_scratch_failure(struct error *error)
{
    const char *cause = strerror(errno);
    error_set(error, "cannot keep a scratch file in %s: %s", scratch_folder(), cause);
    error_advise(error, "set TMPDIR to a folder with free space");
}

int files_open_scratch(struct error *error)
{
#ifdef O_TMPFILE
    /* This file never has a name, not even for a moment. Not every file system can make one. */
    int nameless = open(scratch_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, PRIVATE_FILE_MODE);
    if (nameless >= 0)
        return nameless;
#endif
    char *path = files_join(scratch_folder(), "tracepeak-XXXXXX");
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        files_describe_scratch_failure(error);
    else
        unlink(path);
    free(path);
    return descriptor;
}

bool files_is_folder(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return S_ISDIR(status.st_mode);
}

bool files_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

char *files_make_scratch_folder(struct error *error)
{
    char *path = files_join(scratch_folder(), "tracepeak-XXXXXX");
    char *absolute = mkdtemp(path) ? realpath(path, NULL) : NULL;
    if (!absolute)
        files_describe_scratch_failure(error);
    free(path);
    return absolute;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

void files_remove_tree(const char *folder)
{
    enum { OPEN_FOLDERS = 4 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool files_make_folder(const char *path, struct error *error)
{
    /* Each slash ends a folder, except for one at the very start. */
    size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        char *folder = alloc_check(strndup(path, end));
        bool made = mkdir(folder, NEW_FOLDER_MODE) == 0;
        int cause = errno;
        /* A folder that exists does not always give EEXIST, as on a disk that is read-only. */
        if (!made)
            made = files_is_folder(folder);
        if (!made) {
            error_set(error, "cannot make the folder %s: %s", folder, strerror(cause));
            error_advise(error, "choose another place for the output");
        }
        free(folder);
        if (!made)
            return false;
    }
    return true;
}

char *files_join(const char *folder, const char *name)
{
    size_t length = strlen(folder);
    if (length == 0 || folder[length - 1] == '/')
        return alloc_printf("%s%s", folder, name);
    return alloc_printf("%s/%s", folder, name);
}
