/* outputs.h - the files that a command writes: their paths, and the kind of picture that goes in them. */
#ifndef TRACEPEAK_CLI_OUTPUTS_H
#define TRACEPEAK_CLI_OUTPUTS_H

#include "base/error.h"
#include "base/outfile.h"
#include "chart/picture.h"
#include "cli/session.h"

/* Like outfile_begin, but refuses a path that is one of the inputs, or any other trace or snapshot than an
 * export. Safe on any thread. */
struct outfile *outputs_begin(const struct session *session, const char *path, struct error *error);

/* A path in `folder` that no earlier call gave, made from any text as its `name`. The caller frees it. */
char *outputs_choose_path(struct session *session, const char *folder, const char *name, const char *ending);

/* The picture that the options ask for, in the format of -o's ending if that is given. Returns false and
 * fills `error` if they disagree, if it would be too large, or if -o names one picture for several
 * experiments. */
bool outputs_choose_picture_or_page(const struct session *session, struct picture *picture,
                                    struct error *error);

/* The same for a command that has no page, and so refuses one. */
bool outputs_choose_picture(const struct session *session, struct picture *picture, struct error *error);

/* Such as ".png". */
const char *outputs_picture_ending(const struct picture *picture);

/* The format by the ending of -o, or else by --image-format. */
enum image_format outputs_format_asked(const struct args *args);

#endif
