/* Reads a file that has a shell command on each line. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The `commands` of a sweep. The path "-" is standard input. */
json_t *sweep_file_read(const char *path, GError **error);
