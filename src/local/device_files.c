#include "local/device_files.h"

#include <string.h>
#include <sys/stat.h>

/* From the device folder. Its lines are like "gpu0/gi1/ci0/access 13". */
#define CAPABILITY_LIST "../proc/driver/nvidia-caps/mig-minors"

typedef struct {
    char *uuid;
    int index;
    bool is_faulty;
    GpuFiles files;
} Entry;

struct DeviceFiles {
    char *folder;
    GArray *entries;
};

static void clear_entry(void *entry)
{
    g_free(((Entry *)entry)->uuid);
}

DeviceFiles *device_files_create(const char *folder, const GArray *gpus)
{
    DeviceFiles *files = g_new(DeviceFiles, 1);
    *files = (DeviceFiles){g_strdup(folder), g_array_new(FALSE, FALSE, sizeof(Entry))};
    g_array_set_clear_func(files->entries, clear_entry);
    for (guint i = 0; i < gpus->len; i++) {
        const Gpu *gpu = &g_array_index(gpus, Gpu, i);
        Entry entry = {g_strdup(gpu->uuid), gpu->index, gpu->fault != NULL, gpu->files};
        g_array_append_val(files->entries, entry);
    }
    return files;
}

void device_files_destroy(DeviceFiles *files)
{
    if (!files)
        return;
    g_free(files->folder);
    g_array_unref(files->entries);
    g_free(files);
}

static bool add_file(const DeviceFiles *files, const char *name, GArray *devices, GError **error)
{
    g_autofree char *path = g_build_filename(files->folder, name, NULL);
    struct stat facts;
    if (stat(path, &facts) != 0)
        return error_set_errno(error, ERROR_FAILED, "cannot find the device %s", path);
    if (!S_ISCHR(facts.st_mode))
        return error_set(error, ERROR_FAILED, "%s is not a character device", path);
    g_array_append_val(devices, facts.st_rdev);
    return true;
}

static bool add_capability(const DeviceFiles *files, const char *part, GArray *devices,
                           GError **error)
{
    g_autofree char *path = g_build_filename(files->folder, CAPABILITY_LIST, NULL);
    g_autofree char *key = g_strconcat(part, "/access ", NULL);
    g_autofree char *list = NULL;
    if (!g_file_get_contents(path, &list, NULL, error))
        return false;
    const char *line = strstr(list, key);
    if (!line)
        return error_set(error, ERROR_FAILED, "%s does not list %s", path, part);
    g_autofree char *name = g_strdup_printf("nvidia-caps/nvidia-cap%d",
                                            (int)g_ascii_strtoll(line + strlen(key), NULL, 10));
    return add_file(files, name, devices, error);
}

static bool add_gpu(const DeviceFiles *files, const Entry *gpu, GArray *devices, GError **error)
{
    GpuFiles own = gpu->files;
    if (!own.is_known)
        return error_set(error, ERROR_FAILED, "the driver does not say which device GPU %d is",
                         gpu->index);
    g_autofree char *card = g_strdup_printf("nvidia%d", own.minor);
    g_autofree char *instance = g_strdup_printf("gpu%d/gi%d", own.minor, own.gpu_instance);
    g_autofree char *compute = g_strdup_printf("%s/ci%d", instance, own.compute_instance);
    return add_file(files, card, devices, error) &&
           (!own.is_instance || (add_capability(files, instance, devices, error) &&
                                 add_capability(files, compute, devices, error)));
}

bool device_files_check(const DeviceFiles *files, GError **error)
{
    g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(dev_t));
    for (guint i = 0; i < files->entries->len; i++) {
        const Entry *gpu = &g_array_index(files->entries, Entry, i);
        if (!gpu->is_faulty && !add_gpu(files, gpu, devices, error))
            return false;
    }
    return true;
}

/* From the folder, since a card that has failed may not tell its number, and CUDA might count it.
 */
static void add_every_card(const DeviceFiles *files, GArray *devices)
{
    g_autoptr(GDir) folder = g_dir_open(files->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (g_str_has_prefix(name, "nvidia") && g_ascii_isdigit(name[strlen("nvidia")]))
            add_file(files, name, devices, NULL);
}

static bool has_device(const GArray *devices, dev_t device)
{
    for (guint i = 0; i < devices->len; i++)
        if (g_array_index(devices, dev_t, i) == device)
            return true;
    return false;
}

GArray *device_files_of_others(const DeviceFiles *files, const GPtrArray *uuids, GError **error)
{
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(dev_t));
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(dev_t));
    add_every_card(files, all);
    for (guint i = 0; i < files->entries->len; i++) {
        const Entry *gpu = &g_array_index(files->entries, Entry, i);
        if (!g_ptr_array_find_with_equal_func((GPtrArray *)uuids, gpu->uuid, g_str_equal, NULL))
            add_gpu(files, gpu, all, NULL);
        else if (!add_gpu(files, gpu, own, error))
            return NULL;
    }
    GArray *others = g_array_new(FALSE, FALSE, sizeof(dev_t));
    for (guint i = 0; i < all->len; i++) {
        dev_t device = g_array_index(all, dev_t, i);
        if (!has_device(own, device) && !has_device(others, device))
            g_array_append_val(others, device);
    }
    return others;
}
