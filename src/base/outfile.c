#include "base/outfile.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct outfile {
    char *path;      /* as the user gave it */
    char *target;    /* with links followed */
    char *temporary; /* NULL when writing directly */
    int descriptor, failure;
    struct outfile *next;
};

/* The files that have a temporary. A thread holds `busy` only with its signals blocked, so that a
 * handler can wait for it. */
static struct outfile *pending;
static atomic_flag busy = ATOMIC_FLAG_INIT;

static void lock(sigset_t *saved)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, saved);
    while (atomic_flag_test_and_set(&busy))
        sched_yield();
}

static void unlock(const sigset_t *saved)
{
    atomic_flag_clear(&busy);
    pthread_sigmask(SIG_SETMASK, saved, NULL);
}

void outfile_abandon_all(void)
{
    sigset_t saved;
    lock(&saved); /* for good: no thread may start another file */
    for (const struct outfile *file = pending; file; file = file->next)
        unlink(file->temporary);
}

static bool failed(const char *path, int cause, struct error *error)
{
    bool full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return error_set_joined(error, "cannot write %s: %s; %s",
                            strcmp(path, "-") == 0 ? "standard output" : path, strerror(cause),
                            full              ? "free some space or write elsewhere"
                            : cause == ENOENT ? "make its folder first or choose another path"
                                              : "choose another path");
}

static void open_temporary(struct outfile *file, const struct stat *older)
{
    static atomic_uint serial;
    file->target = older ? realpath(file->path, NULL) : NULL;
    if (!file->target)
        file->target = alloc_text(file->path);
    const char *slash = strrchr(file->target, '/');
    int folder = slash ? (int)(slash + 1 - file->target) : 0;
    do {
        char *name = alloc_printf("%.*s.tracepeak-%ld-%u", folder, file->target, (long)getpid(), serial++);
        sigset_t saved;
        lock(&saved);
        file->descriptor =
            open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, older ? older->st_mode & 0777 : 0666);
        file->failure = file->descriptor < 0 ? errno : 0;
        if (!file->failure) {
            file->temporary = name;
            file->next = pending;
            pending = file;
        }
        unlock(&saved);
        if (file->failure)
            free(name);
    } while (file->failure == EEXIST);
}

struct outfile *outfile_begin(const char *path, struct error *error)
{
    struct outfile *file = alloc_zeroed(1, sizeof *file);
    struct stat status;
    bool standard = strcmp(path, "-") == 0, exists = !standard && stat(path, &status) == 0;
    file->path = alloc_text(path);
    file->descriptor = -1;
    if (standard || (exists && !S_ISREG(status.st_mode))) {
        file->descriptor = standard ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
        file->failure = file->descriptor < 0 ? errno : 0;
    } else if (exists && access(path, W_OK) != 0) {
        file->failure = errno;
    } else {
        open_temporary(file, exists ? &status : NULL);
    }
    if (!file->failure)
        return file;
    failed(path, file->failure, error);
    outfile_free(file);
    return NULL;
}

bool outfile_write(struct outfile *file, const void *data, size_t length)
{
    if (!file->failure && !files_write(file->descriptor, data, length))
        file->failure = errno;
    return !file->failure;
}

bool outfile_commit(struct outfile *file, struct error *error)
{
    if (close(file->descriptor) != 0 && !file->failure)
        file->failure = errno;
    file->descriptor = -1;
    if (!file->failure && file->temporary && rename(file->temporary, file->target) != 0)
        file->failure = errno;
    return !file->failure || failed(file->path, file->failure, error);
}

bool outfile_finish(struct outfile *file, struct slice bytes, struct error *error)
{
    if (!file)
        return false;
    outfile_write(file, bytes.data, bytes.length);
    bool ok = outfile_commit(file, error);
    outfile_free(file);
    return ok;
}

void outfile_free(struct outfile *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary) {
        sigset_t saved;
        lock(&saved);
        unlink(file->temporary);
        struct outfile **link = &pending;
        while (*link != file)
            link = &(*link)->next;
        *link = file->next;
        unlock(&saved);
    }
    free(file->temporary);
    free(file->target);
    free(file->path);
    free(file);
}
