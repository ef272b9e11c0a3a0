/* A progress bar on stderr, if that is a terminal. It leaves nothing behind. */
#pragma once

#include <glib.h>

typedef struct ProgressBar ProgressBar;

/* `things` is what is counted, such as "jobs". */
ProgressBar *progress_create(int64_t total, const char *things);
void progress_destroy(ProgressBar *bar);

/* Counts one more as done. */
void progress_step(ProgressBar *bar);
