/* outputs.h - the files that a command writes: their paths, and the kind of picture that goes in them. */
#ifndef TRACEPEAK_CLI_OUTPUTS_H
#define TRACEPEAK_CLI_OUTPUTS_H

#include "base/error.h"
#include "base/outfile.h"
#include "chart/figure.h"
#include "chart/picture.h"
#include "cli/session.h"

/* Works like outfile_begin, but refuses a path that is one of the inputs, or a trace or snapshot that is no
 * export. It is safe on any thread. */
struct outfile *outputs_begin(const struct session *session, const char *path, struct error *error);

/* Returns a path in `folder` that no earlier call gave. `name` may be any text. The caller frees the path. */
char *outputs_choose_path(struct session *session, const char *folder, const char *name, const char *ending);

/* Fills `picture` as the options ask, in the format of -o's ending if that is given. Returns false and fills
 * `error` if the options disagree, if the picture would be too large, or if -o names one picture for several
 * experiments. */
bool outputs_choose_picture_or_page(const struct session *session, struct picture *picture,
                                    struct error *error);

/* Does the same for a command that writes no pages, and so refuses one. */
bool outputs_choose_picture(const struct session *session, struct picture *picture, struct error *error);

/* Does that, and tries the place of the pictures, so that a bad path fails before the runs are read. */
bool outputs_prepare_pictures(const struct session *session, struct picture *picture, struct error *error);

/* Draws the figure into that file, and tells the user of it or of the error. Returns whether it was written.
 */
bool outputs_write_timeline(struct session *session, const struct timeline *figure, struct picture picture,
                            const char *path);

/* Returns the ending of the picture's file, such as ".png". */
const char *outputs_picture_ending(const struct picture *picture);

/* Returns the format that the ending of -o names, or else that of --image-format. */
enum image_format outputs_format_asked(const struct args *args);

#endif
