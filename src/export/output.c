#include "export/output.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_write(const char *path, const GString *content, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat old;
    bool exists = lstat(path, &old) == 0;
    if (access(folder, W_OK) == 0 && (!exists || (S_ISREG(old.st_mode) && !access(path, W_OK)))) {
        if (g_file_set_contents_full(path, content->str, (gssize)content->len,
                                     G_FILE_SET_CONTENTS_CONSISTENT,
                                     exists ? (int)(old.st_mode & 0777) : 0666, error))
            return true;
        g_prefix_error(error, "cannot write %s: ", path);
        return false;
    }
    FILE *file = fopen(path, "wbe");
    bool written = file && fwrite(content->str, 1, content->len, file) == content->len;
    return (file && fclose(file) == 0 && written) ||
           error_set_errno(error, ERROR_FAILED, "cannot write %s", path);
}

bool output_is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
