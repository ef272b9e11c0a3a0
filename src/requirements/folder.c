#include "requirements/folder.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/embedded.h"
#include "input/file.h"

enum {
    MOST_MIB = 16
};

extern const EmbeddedFile BUILT_IN_REQUIREMENTS[];

bool folder_has(const char *folder, const char *name)
{
    if (!folder)
        return embedded_find(BUILT_IN_REQUIREMENTS, name) != NULL;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool folder_is_yaml(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_str_has_suffix(lower, ".yaml") || g_str_has_suffix(lower, ".yml");
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void list_built_in(const char *part, GPtrArray *names)
{
    for (const EmbeddedFile *file = BUILT_IN_REQUIREMENTS; file->name; file++) {
        g_autofree char *parent = g_path_get_dirname(file->name);
        if (g_str_equal(parent, part) && folder_is_yaml(file->name))
            g_ptr_array_add(names, g_strdup(file->name));
    }
}

static void list_on_disk(const char *folder, const char *part, GPtrArray *names, GError **error)
{
    g_autofree char *path = g_build_filename(folder, part, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (*name != '.' && folder_is_yaml(name))
            g_ptr_array_add(names, g_build_filename(part, name, NULL));
}

GPtrArray *folder_list(const char *folder, const char *part, GError **error)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (!folder)
        list_built_in(part, names);
    else if (folder_has(folder, part))
        list_on_disk(folder, part, names, error);
    g_ptr_array_sort(names, by_name);
    return names;
}

char *folder_read_text(const char *folder, const char *name, GError **error)
{
    if (folder) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        return file_read_text(path, MOST_MIB, error);
    }
    const EmbeddedFile *file = embedded_find(BUILT_IN_REQUIREMENTS, name);
    if (!file)
        error_set(error, ERROR_FAILED, "this program was built without requirements/%s", name);
    return file ? g_strdup(file->bytes) : NULL;
}

static Document *read_built_in(const char *name, GError **error)
{
    g_autofree char *text = folder_read_text(NULL, name, error);
    return text ? document_parse(name, text, error) : NULL;
}

Document *folder_read_document(const char *folder, const char *name, GError **error)
{
    if (!folder)
        return read_built_in(name, error);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return document_read(path, error);
}

bool folder_copy_built_in(const char *destination, GError **error)
{
    g_autoptr(GDir) existing = g_dir_open(destination, 0, NULL);
    if (existing && g_dir_read_name(existing))
        return error_set(error, ERROR_INPUT, "%s is not empty; name a new folder", destination);
    for (const EmbeddedFile *file = BUILT_IN_REQUIREMENTS; file->name; file++) {
        g_autofree char *path = g_build_filename(destination, file->name, NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_mkdir_with_parents(parent, 0777) != 0)
            return error_set_errno(error, ERROR_FAILED, "cannot create %s", parent);
        if (!g_file_set_contents(path, file->bytes, (gssize)file->size, error))
            return false;
    }
    return true;
}
