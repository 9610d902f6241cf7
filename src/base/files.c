#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool files_write(int descriptor, const void *data, size_t length)
{
    for (const char *next = data; length;) {
        ssize_t done = write(descriptor, next, length);
        if (done < 0 && errno != EINTR)
            return false;
        if (done > 0) {
            next += done;
            length -= (size_t)done;
        }
    }
    return true;
}

bool files_read_at(int descriptor, void *data, size_t length, uint64_t offset)
{
    for (size_t have = 0; have < length;) {
        ssize_t done = pread(descriptor, (char *)data + have, length - have, (off_t)(offset + have));
        if (done == 0)
            errno = EIO;
        if (done > 0)
            have += (size_t)done;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

bool files_scratch_failed(struct error *error)
{
    return error_set_joined(error,
                            "cannot keep a scratch file in %s: %s; set TMPDIR to a folder with free space",
                            scratch_folder(), strerror(errno));
}

int files_open_scratch(struct error *error)
{
    int descriptor = -1;
#ifdef O_TMPFILE
    descriptor = open(scratch_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
#endif
    if (descriptor < 0) {
        char *path = files_join(scratch_folder(), "tracepeak-XXXXXX");
        descriptor = mkstemp(path);
        if (descriptor < 0)
            files_scratch_failed(error);
        else
            unlink(path);
        free(path);
    }
    return descriptor;
}

bool files_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool files_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool files_make_folder(const char *path, struct error *error)
{
    char *partial = alloc_printf("%s/", path);
    bool ok = true;
    for (char *slash = strchr(partial + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int cause = mkdir(partial, 0777) == 0 ? 0 : errno;
        if (cause && !files_is_folder(partial))
            ok = error_set_joined(error, "cannot make the folder %s: %s; choose another place for the output",
                                  partial, strerror(cause));
        *slash = '/';
    }
    free(partial);
    return ok;
}

char *files_join(const char *folder, const char *name)
{
    size_t length = strlen(folder);
    return alloc_printf("%s%s%s", folder, length && folder[length - 1] != '/' ? "/" : "", name);
}
