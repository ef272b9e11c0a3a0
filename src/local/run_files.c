#include "local/run_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "local/ending_file.h"

char *run_files_deadline_path(const char *ending_path)
{
    return g_strconcat(ending_path, ".deadline", NULL);
}

char *run_files_checkpoint_path(const char *ending_path)
{
    return g_strconcat(ending_path, ".checkpoint", NULL);
}

bool run_files_create(const char *ending_path, uid_t owner, GError **error)
{
    static const struct timespec untouched[2];
    g_autofree char *deadline = run_files_deadline_path(ending_path);
    g_autofree char *checkpoint = run_files_checkpoint_path(ending_path);
    return ending_file_create(deadline, owner, error) &&
           ending_file_create(checkpoint, owner, error) &&
           (utimensat(AT_FDCWD, checkpoint, untouched, 0) == 0 ||
            error_set_errno(error, ERROR_FAILED, "cannot prepare %s", checkpoint));
}

void run_files_remove(const char *ending_path)
{
    g_autofree char *deadline = run_files_deadline_path(ending_path);
    g_autofree char *checkpoint = run_files_checkpoint_path(ending_path);
    unlink(deadline);
    unlink(checkpoint);
}

/* One write, always as long, so that no reader sees half. Notice goes ahead even if it fails. */
void run_files_write_deadline(const char *ending_path, Millis deadline)
{
    g_autofree char *path = run_files_deadline_path(ending_path);
    /* Without O_NONBLOCK, the file's owner could hold us up with a lease. */
    int file = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return;
    dprintf(file, "%" PRId64 "\n", deadline / SECOND_MS);
    close(file);
}

bool run_files_have_deadline(const char *ending_path)
{
    g_autofree char *path = run_files_deadline_path(ending_path);
    struct stat file;
    return stat(path, &file) == 0 && file.st_size > 0;
}

Millis run_files_read_deadline(const char *deadline_path)
{
    g_autofree char *text = NULL;
    if (!deadline_path || !g_file_get_contents(deadline_path, &text, NULL, NULL) || !*text)
        return NEVER;
    return CLAMP(g_ascii_strtoll(text, NULL, 10), 0, NEVER / SECOND_MS) * SECOND_MS;
}

/* The time of the change and not of the content, which the job could set to the future. */
Millis run_files_read_checkpoint(const char *ending_path)
{
    g_autofree char *path = run_files_checkpoint_path(ending_path);
    struct stat file;
    if (stat(path, &file) != 0 || !file.st_mtime)
        return 0;
    return file.st_ctim.tv_sec * SECOND_MS + file.st_ctim.tv_nsec / 1000000;
}
