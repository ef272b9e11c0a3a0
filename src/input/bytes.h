/* A file's bytes, unpacked if they are gzip, within the limits of docs/files.md. */
#pragma once

#include "base/error.h"

/* From a file or a pipe. `most_mib` holds both before and after unpacking. */
GString *bytes_read(const char *path, size_t most_mib, GError **error);
