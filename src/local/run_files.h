/* The two files through which a process of a job and gpuaas talk with no client, and whether or not
 * the service is up. They lie beside its ending file, whose path names them, and are its user's.
 *
 *   deadline     empty until notice; then when it will be killed, in seconds since 1970
 *   checkpoint   touched by the job when it has saved its work */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/units.h"

/* Anew for each run. */
bool run_files_create(const char *ending_path, uid_t owner, GError **error);
void run_files_remove(const char *ending_path);

/* The caller frees these. */
char *run_files_deadline_path(const char *ending_path);
char *run_files_checkpoint_path(const char *ending_path);

void run_files_write_deadline(const char *ending_path, Millis deadline);
bool run_files_have_deadline(const char *ending_path);
/* 0 if the file hasn't been touched. */
Millis run_files_read_checkpoint(const char *ending_path);

/* For the job itself. NEVER until it has had notice. */
Millis run_files_read_deadline(const char *deadline_path);
