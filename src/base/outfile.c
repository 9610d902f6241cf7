#include "base/outfile.h"

#include "base/alloc.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666, PERMISSION_BITS = 0777 };

struct outfile {
    char *path;      /* as the user gave it */
    char *target;    /* with links followed; NULL when writing directly */
    char *temporary; /* NULL when writing directly */
    int descriptor;
    int failure;          /* the first errno, or 0 */
    struct outfile *next; /* in `pending` */
};

/* The files that have a temporary. A signal handler cannot take a mutex, so a flag guards the list. A thread
 * holds the flag only with its signals blocked, so a handler never waits for the thread that it runs on. */
static struct outfile *pending;
static atomic_flag pending_is_locked = ATOMIC_FLAG_INIT;

/* Returns the signal mask for unlock_pending to restore. */
static sigset_t lock_pending(void)
{
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &saved);
    while (atomic_flag_test_and_set(&pending_is_locked))
        sched_yield();
    return saved;
}

static void unlock_pending(const sigset_t *saved)
{
    atomic_flag_clear(&pending_is_locked);
    pthread_sigmask(SIG_SETMASK, saved, NULL);
}

void outfile_abandon_all(void)
{
    /* The lock is never given back, so that no thread starts another file before the process ends. */
    lock_pending();
    for (const struct outfile *file = pending; file; file = file->next)
        unlink(file->temporary);
}

void outfile_disown_all(void)
{
    pending = NULL;
    /* Another thread may have held the lock at the fork, and the child has no such thread to give it back. */
    atomic_flag_clear(&pending_is_locked);
}

/* Standard output is known by its name, since a file that the shell has opened for appending must not be
 * replaced. */
bool outfile_is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/fd/1") == 0 ||
           strcmp(path, "/proc/self/fd/1") == 0;
}

bool outfile_is_stream(const char *path)
{
    struct stat status;
    if (outfile_is_standard_output(path))
        return true;
    return stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

static void describe_failure(const struct outfile *file, struct error *error)
{
    const char *name = outfile_is_standard_output(file->path) ? "standard output" : file->path;
    error_set(error, "cannot write %s: %s", name, strerror(file->failure));
    if (file->failure == ENOSPC || file->failure == EDQUOT || file->failure == EFBIG)
        error_advise(error, "free some space or write elsewhere");
    else if (file->failure == ENOENT)
        error_advise(error, "make its folder first or choose another path");
    else
        error_advise(error, "choose another path");
}

/* Returns the length of the path's folder with its last slash, or 0 if the path has none. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Makes the file and lists it under one lock, so that no signal finds it made but not listed. */
static void create_temporary(struct outfile *file, mode_t mode)
{
    /* The name is a hidden one in the target's folder, since a rename cannot leave its file system. */
    static atomic_uint next_serial;
    unsigned serial = atomic_fetch_add(&next_serial, 1);
    char *name = alloc_printf("%.*s.tracepeak-%ld-%u", folder_length(file->target), file->target,
                              (long)getpid(), serial);

    sigset_t saved = lock_pending();
    file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file->descriptor < 0) {
        file->failure = errno;
        unlock_pending(&saved);
        free(name);
        return;
    }
    file->temporary = name;
    file->next = pending;
    pending = file;
    unlock_pending(&saved);
}

/* Returns the path that the links lead to, which the caller frees. realpath would fail where the last link
 * leads to a file that is still to be made. The links must not form a loop. */
static char *follow_links(const char *path)
{
    char *target = alloc_text(path);
    for (char *link; (link = g_file_read_link(target, NULL)); g_free(link)) {
        char *next = alloc_printf("%.*s%s", link[0] == '/' ? 0 : folder_length(target), target, link);
        free(target);
        target = next;
    }
    return target;
}

static void open_temporary(struct outfile *file, mode_t mode)
{
    file->target = follow_links(file->path);
    /* A process of the same number, killed earlier or on another machine, may have taken a name. */
    do {
        file->failure = 0;
        create_temporary(file, mode);
    } while (file->failure == EEXIST);
}

static void remove_temporary(struct outfile *file)
{
    sigset_t saved = lock_pending();
    struct outfile **link = &pending;
    while (*link && *link != file)
        link = &(*link)->next;
    /* A file that is not listed was disowned. */
    if (*link) {
        unlink(file->temporary);
        *link = file->next;
    }
    unlock_pending(&saved);
}

/* `descriptor` is the result of open or dup, and so may be a failure. */
static void write_directly(struct outfile *file, int descriptor)
{
    file->descriptor = descriptor;
    if (descriptor < 0)
        file->failure = errno;
}

struct outfile *outfile_begin(const char *path, struct error *error)
{
    struct outfile *file = alloc_zeroed(1, sizeof *file);
    file->path = alloc_text(path);
    file->descriptor = -1;

    struct stat older;
    if (outfile_is_standard_output(path)) {
        write_directly(file, dup(STDOUT_FILENO));
    } else if (stat(path, &older) != 0) {
        if (errno == ENOENT)
            open_temporary(file, NEW_FILE_MODE);
        else
            file->failure = errno;
    } else if (!S_ISREG(older.st_mode)) {
        write_directly(file, open(path, O_WRONLY | O_CLOEXEC));
    } else if (access(path, W_OK) != 0) {
        file->failure = errno; /* a rename would replace even a file that is write-protected */
    } else {
        mode_t mode = older.st_mode & PERMISSION_BITS;
        open_temporary(file, mode);
        /* The umask has taken its bits off. Some file systems have no modes, so a failure does not count. */
        if (file->descriptor >= 0)
            fchmod(file->descriptor, mode);
    }

    if (file->failure) {
        describe_failure(file, error);
        outfile_free(file);
        return NULL;
    }
    return file;
}

bool outfile_write(struct outfile *file, const void *data, size_t length)
{
    if (file->failure)
        return false;
    if (!files_write(file->descriptor, data, length)) {
        file->failure = errno;
        return false;
    }
    return true;
}

bool outfile_commit(struct outfile *file, struct error *error)
{
    /* A network file system may report a full disk only now. */
    int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0 && !file->failure)
        file->failure = errno;

    if (file->temporary && !file->failure) {
        if (rename(file->temporary, file->target) != 0)
            file->failure = errno;
    }
    if (file->failure) {
        describe_failure(file, error);
        return false;
    }
    return true;
}

bool outfile_finish(struct outfile *file, struct slice bytes, struct error *error)
{
    if (!file)
        return false;
    outfile_write(file, bytes.data, bytes.length);
    bool committed = outfile_commit(file, error);
    outfile_free(file);
    return committed;
}

void outfile_free(struct outfile *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary)
        remove_temporary(file);
    free(file->temporary);
    free(file->target);
    free(file->path);
    free(file);
}
