/* A command's result, for a file or for stdout. It is made whole in memory first, so that wrong
 * input leaves an existing file as it was. */
#pragma once

#include <stdbool.h>

#include "base/json.h"

/* Writes to `path`, or to stdout if it is NULL, and returns the exit status. */
int result_write(const char *path, const GString *content);

/* The same, but only --force replaces a file: it may hold somebody's work. */
int result_write_new(const char *path, const GString *content, bool force);

void result_add_json(GString *out, const json_t *value);
