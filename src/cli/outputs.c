#include "cli/outputs.h"

#include "base/files.h"
#include "base/text.h"
#include "base/text_match.h"
#include "chart/timeline.h"
#include "jobs/file_content.h"

#include <sys/stat.h>

enum { LONGEST_SIDE_PIXELS = 16384 };

static const char *const picture_endings[] = {
    [IMAGE_PNG] = ".png", [IMAGE_SVG] = ".svg", [IMAGE_PDF] = ".pdf", [IMAGE_HTML] = ".html"};

struct outfile *outputs_begin(const struct session *session, const char *path, struct error *error)
{
    if (session_has_input(session, path)) {
        error_set(error, "the output %s is one of the inputs, and would replace it", path);
        error_advise(error, "choose another path");
        return NULL;
    }
    /* In `export -o *.json` the output's name was forgotten, and the shell puts a trace in its place. */
    struct stat status;
    bool has_content =
        !outfile_is_stream(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    if (has_content && !file_content_is_export(path) && file_content_may_be_recording(path)) {
        error_set(error, "the output %s is a recording, and would be lost", path);
        error_advise(error, "choose another path, or remove that file first");
        return NULL;
    }
    return outfile_begin(path, error);
}

char *outputs_choose_path(struct session *session, const char *folder, const char *name, const char *ending)
{
    struct buffer harmless = {0};
    text_file_name(&harmless, name);
    char *stem = files_join(folder, buffer_text(&harmless));
    buffer_free(&harmless);

    /* Two names can come to the same harmless one. */
    char *path = alloc_printf("%s%s", stem, ending);
    for (unsigned serial = 2; names_find(&session->output_paths, slice_of(path)) != NAME_NONE; serial++) {
        free(path);
        path = alloc_printf("%s-%u%s", stem, serial, ending);
    }
    names_add(&session->output_paths, slice_of(path));
    free(stem);
    return path;
}

static bool find_format(const char *file, enum image_format *format)
{
    for (size_t i = 0; i < COUNT_OF(picture_endings); i++) {
        if (text_ends(file, picture_endings[i])) {
            *format = (enum image_format)i;
            return true;
        }
    }
    return false;
}

enum image_format outputs_format_asked(const struct args *args)
{
    enum image_format format = args->chart.image.format;
    if (args->output.file)
        find_format(args->output.file, &format);
    return format;
}

static bool choose_format_by_ending(const struct session *session, const char *file,
                                    enum image_format *format, struct error *error)
{
    const struct image_format_arg *asked = &session->args->chart.image;
    if (session->experiments.count > 1) {
        error_set(error, "-o names one picture, but there are %zu experiments", session->experiments.count);
        error_advise(error, "put the name of one before the folders");
        return false;
    }
    if (!find_format(file, format) && !(asked->given && outfile_is_stream(file))) {
        error_set(error, "cannot tell a picture's format from '%s'", file);
        if (outfile_is_stream(file))
            error_advise(error, "give --image-format");
        else
            error_advise(error, "end it in .png, .svg or .pdf, or for a page of plot in .html");
        return false;
    }
    if (asked->given && asked->format != *format) {
        error_set(error, "--image-format and the ending of '%s' differ", file);
        error_advise(error, "leave the option out");
        return false;
    }
    return true;
}

bool outputs_choose_picture_or_page(const struct session *session, struct picture *picture,
                                    struct error *error)
{
    const struct args *args = session->args;
    *picture = args->chart.picture;
    picture->format = args->chart.image.format;
    picture_choose_scale(picture);
    if (args->output.file && !choose_format_by_ending(session, args->output.file, &picture->format, error))
        return false;
    if (picture->format == IMAGE_HTML)
        return true;
    if (MAXIMUM(picture->width, picture->height) * picture->dpi > LONGEST_SIDE_PIXELS) {
        error_set(error, "the picture would have a side of more than %d pixels", LONGEST_SIDE_PIXELS);
        error_advise(error, "lower --size or --dpi");
        return false;
    }
    return true;
}

bool outputs_choose_picture(const struct session *session, struct picture *picture, struct error *error)
{
    if (!outputs_choose_picture_or_page(session, picture, error))
        return false;
    if (picture->format != IMAGE_HTML)
        return true;
    error_set(error, "only plot writes a page");
    error_advise(error, "choose png, svg or pdf, or run `tracepeak plot`, whose page explains any moment");
    return false;
}

bool outputs_prepare_pictures(const struct session *session, struct picture *picture, struct error *error)
{
    const struct output_args *output = &session->args->output;
    if (!outputs_choose_picture(session, picture, error))
        return false;
    if (output->folder)
        return files_make_folder(output->folder, error);
    struct outfile *trial = outputs_begin(session, output->file, error);
    bool can_write = trial != NULL;
    outfile_free(trial);
    return can_write;
}

bool outputs_write_timeline(struct session *session, const struct timeline *figure, struct picture picture,
                            const char *path)
{
    struct error error;
    struct buffer bytes = {0};
    bool is_written = timeline_draw(figure, picture, &bytes, &error) &&
                      outfile_finish(outputs_begin(session, path, &error), buffer_slice(&bytes), &error);
    buffer_free(&bytes);
    if (is_written)
        session_wrote(session, path);
    else
        session_fail(session, &error);
    return is_written;
}

const char *outputs_picture_ending(const struct picture *picture)
{
    return picture_endings[picture->format];
}
