#include "local/enforcer.h"

#include <unistd.h>

#include "local/cgroup_files.h"
#include "local/device_files.h"
#include "local/device_filter.h"

struct Enforcer {
    CgroupHome *home;
    const char *device_dir;
    DeviceFiles *devices; /* NULL unless they are denied */
    Advisory advisory;
    char *fence;
    GArray *fenced; /* of dev_t; NULL if there is no fence */
};

static bool check_folder(const char *option, const char *path, GError **error)
{
    return !path || g_file_test(path, G_FILE_TEST_IS_DIR) ||
           error_set(error, ERROR_INPUT, "%s: there is no folder %s", option, path);
}

bool enforcer_check_options(const EnforcerOptions *options, GError **error)
{
    return check_folder("--cgroup-root", options->cgroup_root, error) &&
           check_folder("--device-dir", options->device_dir, error) &&
           check_folder("--fence", options->fence, error);
}

/* ---- The fence ---- */

static bool is_same_folder(const char *a, const char *b)
{
    g_autofree char *first = realpath(a, NULL);
    g_autofree char *second = b ? realpath(b, NULL) : NULL;
    return first && g_strcmp0(first, second) == 0;
}

static bool lists_process(const char *cgroup, pid_t pid)
{
    g_autofree char *word = g_strdup_printf("%d", pid);
    g_auto(GStrv) pids = cgroup_files_words(cgroup, "cgroup.procs");
    return g_strv_contains((const char **)pids, word);
}

bool enforcer_fences(const Enforcer *enforcer, pid_t pid)
{
    g_autoptr(GPtrArray) tree = enforcer->fenced ? cgroup_files_tree(enforcer->fence) : NULL;
    for (guint i = 0; tree && i < tree->len; i++)
        if (lists_process(tree->pdata[i], pid))
            return true;
    return false;
}

static bool encloses_us(const Enforcer *enforcer, const char *fence)
{
    g_autoptr(GPtrArray) tree = cgroup_files_tree(fence);
    for (guint i = 0; i < tree->len; i++) {
        if (lists_process(tree->pdata[i], getpid()) ||
            is_same_folder(tree->pdata[i], enforcer->home->folders[HIERARCHY_UNIFIED]) ||
            is_same_folder(tree->pdata[i], enforcer->home->folders[HIERARCHY_DEVICES]))
            return true;
    }
    return false;
}

static bool put_up_fence(Enforcer *enforcer, const char *fence, GError **error)
{
    if (!enforcer->devices)
        return error_set(error, ERROR_INPUT, "no GPU can be denied here: %s",
                         enforcer->advisory.gpus ? enforcer->advisory.gpus : "they are fake");
    if (!cgroup_files_version(fence))
        return error_set(error, ERROR_INPUT,
                         "%s is not a cgroup; give one such as /sys/fs/cgroup/user.slice", fence);
    if (encloses_us(enforcer, fence))
        return error_set(error, ERROR_INPUT,
                         "the service or its jobs would be inside %s, and lose the GPUs too; give "
                         "a cgroup of logins only, and start the service outside it",
                         fence);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    enforcer->fence = g_strdup(fence);
    enforcer->fenced = device_files_of_others(enforcer->devices, none, error);
    return enforcer->fenced && device_filter_deny(fence, enforcer->fenced, error);
}

/* ---- Jobs ---- */

/* Returns why they can't be denied, or NULL. */
static const char *take_devices(Enforcer *enforcer, const GArray *gpus)
{
    const char *obstacle = enforcer->home->obstacles[gpus ? CONTROL_DEVICES : CONTROL_PROCESSES];
    if (obstacle || !gpus)
        return g_intern_string(obstacle);
    g_autoptr(DeviceFiles) devices = device_files_create(enforcer->device_dir, gpus);
    g_autoptr(GError) error = NULL;
    if (!device_files_check(devices, &error))
        return g_intern_string(error->message);
    enforcer->devices = g_steal_pointer(&devices);
    return NULL;
}

Enforcer *enforcer_create(const EnforcerOptions *options, const char *owner, const GArray *gpus,
                          GError **error)
{
    Enforcer *enforcer = g_new(Enforcer, 1);
    *enforcer = (Enforcer){cgroup_home_open(options->cgroup_root, owner),
                           options->device_dir ? options->device_dir : "/dev"};
    enforcer->advisory.gpus = take_devices(enforcer, gpus);
    enforcer->advisory.cpus = g_intern_string(enforcer->home->obstacles[CONTROL_CPU]);
    enforcer->advisory.memory = g_intern_string(enforcer->home->obstacles[CONTROL_MEMORY]);
    if (!options->fence || put_up_fence(enforcer, options->fence, error))
        return enforcer;
    g_prefix_error(error, "--fence: ");
    enforcer_destroy(enforcer);
    return NULL;
}

void enforcer_destroy(Enforcer *enforcer)
{
    if (!enforcer)
        return;
    if (enforcer->fenced) {
        device_filter_lift(enforcer->fence, enforcer->fenced);
        g_array_unref(enforcer->fenced);
    }
    g_free(enforcer->fence);
    device_files_destroy(enforcer->devices);
    cgroup_home_close(enforcer->home);
    g_free(enforcer);
}

void enforcer_set_gpus(Enforcer *enforcer, const GArray *gpus)
{
    if (!enforcer->devices)
        return;
    device_files_destroy(enforcer->devices);
    enforcer->devices = device_files_create(enforcer->device_dir, gpus);
}

const CgroupHome *enforcer_home(const Enforcer *enforcer)
{
    return enforcer->home;
}

Advisory enforcer_advisory(const Enforcer *enforcer)
{
    return enforcer->advisory;
}

bool enforcer_denies_devices(const Enforcer *enforcer)
{
    return enforcer->devices != NULL;
}

static GArray *list_denied(const Enforcer *enforcer, const GArray *gpus, GError **error)
{
    g_autoptr(GPtrArray) uuids = g_ptr_array_new();
    for (guint i = 0; i < gpus->len; i++)
        g_ptr_array_add(uuids, g_array_index(gpus, RecordGpu, i).uuid);
    return device_files_of_others(enforcer->devices, uuids, error);
}

bool enforcer_plan(const Enforcer *enforcer, const Record *record, int32_t replica,
                   ProcessId supervisor, Confinement *plan, GError **error)
{
    const GArray *gpus = g_array_index(record->replicas, RecordReplica, replica).gpus;
    GArray *denied = enforcer->devices ? list_denied(enforcer, gpus, error) : NULL;
    if (enforcer->devices && !denied)
        return false;
    confinement_add(plan, cgroup_find(enforcer->home, record->id, supervisor),
                    (CgroupLimits){record->cpu_milli, record->memory_mib, denied}, supervisor);
    return true;
}
