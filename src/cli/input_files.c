#include "cli/input_files.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct identity {
    uint64_t device;
    uint64_t inode;
};

static struct identity identify(const struct stat *status)
{
    return (struct identity){.device = (uint64_t)status->st_dev, .inode = status->st_ino};
}

static struct slice bytes_of(const struct identity *identity)
{
    return (struct slice){.data = (const char *)identity, .length = sizeof *identity};
}

void input_files_add(struct input_files *files, const char *path)
{
    struct stat status;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    if (result != 0)
        return;
    struct identity identity = identify(&status);
    names_add(&files->identities, bytes_of(&identity));
}

void input_files_add_runs(struct input_files *files, const experiment_list *experiments)
{
    ARRAY_EACH (experiment, *experiments) {
        ARRAY_EACH (run, experiment->runs) {
            ARRAY_EACH (file, run->files)
                input_files_add(files, file->path);
            ARRAY_EACH (file, run->unread)
                input_files_add(files, file->path);
        }
    }
}

bool input_files_include(const struct input_files *files, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct identity identity = identify(&status);
    return names_find(&files->identities, bytes_of(&identity)) != NAME_NONE;
}

void input_files_free(struct input_files *files)
{
    names_free(&files->identities);
}
