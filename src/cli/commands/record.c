/* `tracepeak record` runs the user's command with the recorder, and then prints the summary of its traces. */
#include "cli/command.h"

#include "base/files.h"
#include "cli/session.h"
#include "jobs/folder.h"
#include "record/launch.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes the first of traces/run1, traces/run2 and so on that is not there. The caller frees the path. */
static char *make_new_folder(const char *parent, struct error *error)
{
    if (!files_make_folder(parent, error))
        return NULL;
    for (int number = 1;; number++) {
        char *folder = alloc_printf("%s/run%d", parent, number);
        if (mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO) == 0)
            return folder;
        int cause = errno;
        free(folder);
        if (cause != EEXIST) {
            error_set(error, "cannot make a folder in %s: %s", parent, strerror(cause));
            error_advise(error, "choose another place with -o");
            return NULL;
        }
    }
}

static bool holds_recording(const char *folder)
{
    struct folder_listing listing = {0};
    struct error unreadable;
    bool holds = folder_list(folder, FOLDER_TRACES, &listing, &unreadable) &&
                 (folder_has_trace(folder, &listing) || folder_has_snapshot(folder, &listing));
    folder_free(&listing);
    return holds;
}

static bool prepare_folder(const char *folder, struct error *error)
{
    if (!files_make_folder(folder, error))
        return false;
    if (access(folder, R_OK | W_OK | X_OK) != 0) {
        error_set(error, "cannot write into %s: %s", folder, strerror(errno));
        error_advise(error, "choose another place with -o");
        return false;
    }
    if (holds_recording(folder)) {
        error_set(error, "%s holds a recording already", folder);
        error_advise(error, "give -o a new folder, or remove that one");
        return false;
    }
    return true;
}

static void explain_absence(const struct launch_result *result, struct error *error)
{
    if (result->has_told_user) {
        error_set(error, "nothing was recorded, for the reason above");
    } else if (result->signal != 0) {
        error_set(error, "nothing was recorded, since a signal (%s) ended the command first",
                  strsignal(result->signal));
        error_advise(error, "record fewer steps, or stop it with Ctrl-C, which leaves a trace");
    } else if (result->exit_status != 0) {
        error_set(error, "nothing was recorded, since the command failed first");
    } else if (!result->has_imported_torch) {
        error_set(error, "nothing was recorded, since the command never imported torch");
        error_advise(error,
                     "if it did, its Python must heed PYTHONPATH, which -I, -E, -S and containers prevent");
    } else {
        error_set(error, "nothing was recorded");
        error_advise(error,
                     "the program must make a tensor, and not end by os._exit or a signal before its steps");
    }
}

/* Standard output is the program's own, so the summary goes to standard error. */
static void print_summary(char *folder, scan_function *scan)
{
    dup2(STDERR_FILENO, STDOUT_FILENO);
    struct args of_summary = args_defaults();
    *ARRAY_PUSH(of_summary.operands) = folder;
    struct session session;
    struct error error;
    if (session_open(&session, &command_summary, &of_summary, scan, &error) &&
        command_summary.run(&session, &error))
        session_print_document(&session);
    else
        session_fail(&session, &error);
    session_close(&session);
    args_free(&of_summary);
}

/* A shell or a scheduler then sees what it would have seen of the program, which has left the core file. */
static void end_by_signal(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    raise(number);
}

static bool record_into(char *folder, const struct args *args, scan_function *scan,
                        struct launch_result *result, struct error *error)
{
    word_list words = {0};
    ARRAY_EACH (word, args->operands)
        *ARRAY_PUSH(words) = *word;
    *ARRAY_PUSH(words) = NULL;
    struct launch_request request = {.words = words.items,
                                     .folder = folder,
                                     .steps = args->record.steps,
                                     .ends_program = args->record.exit};
    bool has_run = launch_run(&request, result, error);
    free(words.items);
    if (!has_run)
        return false;
    if (!holds_recording(folder)) {
        explain_absence(result, error);
        return false;
    }
    print_summary(folder, scan);
    return true;
}

static int launch(const struct args *args, scan_function *scan)
{
    struct error error;
    if (args->operands.count == 0) {
        error_set(&error, "name the command to record");
        error_advise(&error, "as in `tracepeak record -o v1 -- python train.py`");
        return session_refuse(&error);
    }
    bool is_new = !args->record.folder || !files_exists(args->record.folder);
    char *folder = args->record.folder ? alloc_text(args->record.folder)
                                       : make_new_folder(args->input.traces_folder, &error);
    struct launch_result result = {0};
    bool has_recorded =
        folder && prepare_folder(folder, &error) && record_into(folder, args, scan, &result, &error);
    if (!has_recorded)
        session_refuse(&error);
    if (!has_recorded && folder && is_new)
        rmdir(folder);
    free(folder);

    if (result.signal != 0)
        end_by_signal(result.signal);
    return result.exit_status == 0 && !has_recorded ? STATUS_ERROR : result.exit_status;
}

const struct command command_record = {
    .name = "record",
    .bit = FOR_RECORD,
    .summary = "run a PyTorch program as it is, and record its first steps",
    .examples = "  tracepeak record -o v1 -- python train.py\n"
                "  tracepeak record -o job --steps 5 --exit -- torchrun --nproc-per-node 8 train.py\n",
    .launch = launch,
};
