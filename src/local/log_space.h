/* Keeps one job's log from filling the disk. A long log loses its middle, which becomes a hole in
 * the file: so its start and its latest lines stay, and so does every offset. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int file; /* open for appending */
    int64_t most_bytes;
    bool is_dropping;
} LogWriter;

/* What there is no room for is dropped, and the log says so. */
void log_space_write(LogWriter *writer, const char *bytes, size_t length);

/* Returns whether the log now takes at most `most_bytes`; not every file system has holes. */
bool log_space_trim(int file, int64_t most_bytes);
