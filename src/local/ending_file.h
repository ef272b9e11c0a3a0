/* The file in which a supervisor leaves the end of its run, for a service that may be down at the
 * time. It is empty until the command begins, says "lost" while it runs, and then has the truth.
 * The file of an attached job belongs to its user, so its content can be anything. */
#pragma once

#include "base/error.h"
#include "local/process.h"
#include "service/ending.h"

/* An empty file that only `owner` can write, in place of any earlier one. */
bool ending_file_create(const char *path, uid_t owner, GError **error);

/* Durable on return. */
bool ending_file_write(int file, Ending ending, GError **error);

/* Whatever is missing or makes no sense counts as lost at `now`. A supervisor can only suspect a
 * shutdown; whether the machine has restarted since it began settles that. */
Ending ending_file_read(const char *path, ProcessId supervisor, Millis now);
