#include "local/cgroup_files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

int cgroup_files_version(const char *folder)
{
    struct statfs system;
    if (statfs(folder, &system) != 0)
        return 0;
    return system.f_type == CGROUP2_SUPER_MAGIC ? 2 : system.f_type == CGROUP_SUPER_MAGIC;
}

bool cgroup_files_make(const char *folder, GError **error)
{
    /* Whatever our umask: programs read their own limits, and nobody else may change them. */
    return ((mkdir(folder, 0755) == 0 || errno == EEXIST) && chmod(folder, 0755) == 0) ||
           error_set_errno(error, ERROR_FAILED, "cannot create the cgroup %s", folder);
}

bool cgroup_files_write(const char *folder, const char *file, GError **error, const char *format,
                        ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    bool written = (descriptor >= 0 && write(descriptor, text, strlen(text)) >= 0) ||
                   error_set_errno(error, ERROR_FAILED, "cannot write '%s' to %s", text, path);
    if (descriptor >= 0)
        close(descriptor);
    return written;
}

GStrv cgroup_files_words(const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *text = NULL;
    return g_strsplit_set(g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : "",
                          " \n", -1);
}

GPtrArray *cgroup_files_tree(const char *folder)
{
    GPtrArray *tree = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(tree, g_strdup(folder));
    for (guint i = 0; i < tree->len; i++) {
        g_autoptr(GDir) entries = g_dir_open(tree->pdata[i], 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(tree->pdata[i], name, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_DIR))
                g_ptr_array_add(tree, g_steal_pointer(&path));
        }
    }
    return tree;
}

bool cgroup_files_remove(const char *folder)
{
    if (rmdir(folder) == 0 || errno != EBUSY)
        return true;
    g_autoptr(GPtrArray) tree = cgroup_files_tree(folder);
    for (guint i = tree->len; i-- > 1;)
        rmdir(tree->pdata[i]);
    return rmdir(folder) == 0 || errno != EBUSY;
}
