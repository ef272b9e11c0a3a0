/* Writing the file that a user has asked for. */
#pragma once

#include "base/error.h"

/* A file is replaced in one step, so that a full disk leaves it as it was. That can't be done to a
 * device, a pipe or a link, nor in a folder that is not the user's. */
bool output_write(const char *path, const GString *content, GError **error);

/* Whether both are one regular file, by whatever names. Either may be NULL. */
bool output_is_same_file(const char *a, const char *b);
