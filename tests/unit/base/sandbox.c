#include "unit/base/sandbox.h"

#include "unit/suite.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8, LONGEST_TEXT = 255 };

struct sandbox {
    char *folder;
    char *former_folder;
    char *former_tmpdir; /* NULL if it was not set */
};

int sandbox_enter(void **state)
{
    struct sandbox *sandbox = alloc_zeroed(1, sizeof *sandbox);
    *state = sandbox;
    const char *tmpdir = getenv("TMPDIR");
    if (tmpdir)
        sandbox->former_tmpdir = alloc_text(tmpdir);
    if (!tmpdir || tmpdir[0] == '\0')
        tmpdir = "/tmp";
    sandbox->former_folder = alloc_check(getcwd(NULL, 0));
    sandbox->folder = alloc_printf("%s/tracepeak-test-XXXXXX", tmpdir);
    assert_non_null(mkdtemp(sandbox->folder));
    return chdir(sandbox->folder);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

int sandbox_leave(void **state)
{
    struct sandbox *sandbox = *state;
    if (sandbox->former_tmpdir)
        setenv("TMPDIR", sandbox->former_tmpdir, 1);
    else
        unsetenv("TMPDIR");
    assert_int_equal(chdir(sandbox->former_folder), 0);
    int status = nftw(sandbox->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(sandbox->folder);
    free(sandbox->former_folder);
    free(sandbox->former_tmpdir);
    free(sandbox);
    return status;
}

void sandbox_write(const char *path, struct slice bytes)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.length, file), bytes.length);
    assert_int_equal(fclose(file), 0);
}

void sandbox_assert_holds(const char *path, const char *text)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char held[LONGEST_TEXT + 1] = {0};
    size_t length = fread(held, 1, LONGEST_TEXT, file);
    fclose(file);
    assert_string_equal(held, text);
    assert_int_equal(length, strlen(text));
}

static int is_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

int sandbox_count(const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_entry, NULL);
    assert_true(count >= 0);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count;
}
