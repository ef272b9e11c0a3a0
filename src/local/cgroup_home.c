#include "local/cgroup_home.h"

#include <string.h>
#include <unistd.h>

#include "local/cgroup_files.h"
#include "local/device_filter.h"

#define MACHINE_ROOT "/sys/fs/cgroup"

static const char *const NAMES[HIERARCHY_COUNT] = {
    [HIERARCHY_UNIFIED] = "unified", [HIERARCHY_DEVICES] = "devices",
    [HIERARCHY_CPU] = "cpu",         [HIERARCHY_MEMORY] = "memory",
    [HIERARCHY_PIDS] = "pids",       [HIERARCHY_SYSTEMD] = "systemd",
};

/* Our own v1 cgroup, so that a container's limits hold for jobs too; but above all that is
 * systemd's, which would end them with our unit. */
static char *find_v1_parent(const char *mount, const char *controller)
{
    g_autofree char *text = NULL;
    g_autofree char *pattern = g_strdup_printf(
        "^\\d+:(?:[^:]*[,=])?%s(?:,[^:]*)?:(.*?)(?:/[^/\\n]*\\.(?:slice|service|scope)(?:/.*)?)?$",
        controller);
    g_autoptr(GRegex) line = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL) ||
        !g_regex_match(line, text, 0, &match))
        return g_strdup(mount);
    g_autofree char *path = g_match_info_fetch(match, 1);
    g_autofree char *own = g_build_filename(mount, path, NULL);
    /* A container may have just its own cgroup mounted. */
    return g_strdup(cgroup_files_version(own) ? own : mount);
}

static char *find_parent(const char *given_root, Hierarchy hierarchy)
{
    const char *root = given_root ? given_root : MACHINE_ROOT;
    bool is_v2 = hierarchy == HIERARCHY_UNIFIED;
    if (cgroup_files_version(root) == 2)
        return is_v2 ? g_strdup(root) : NULL;
    g_autofree char *mount = g_build_filename(root, NAMES[hierarchy], NULL);
    if (cgroup_files_version(mount) != (is_v2 ? 2 : 1))
        return NULL;
    return is_v2 || given_root ? g_strdup(mount) : find_v1_parent(mount, NAMES[hierarchy]);
}

static bool make_folders(CgroupHome *home, const char *root, const char *owner, GError **error)
{
    if (geteuid() != 0)
        return error_set(error, ERROR_DENIED, "the service does not run as root");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, owner, -1);
    g_autofree char *name = g_strdup_printf("gpuaas-%.12s", digest);
    g_autoptr(GError) refusal = NULL;
    bool has_any = false;
    for (Hierarchy hierarchy = 0; hierarchy < HIERARCHY_COUNT; hierarchy++) {
        g_autofree char *parent = find_parent(root, hierarchy);
        g_autofree char *folder = parent ? g_build_filename(parent, name, NULL) : NULL;
        if (folder && cgroup_files_make(folder, refusal ? NULL : &refusal)) {
            home->folders[hierarchy] = g_steal_pointer(&folder);
            has_any = true;
        }
    }
    if (!has_any && refusal)
        return error_set(error, ERROR_FAILED, "%s", refusal->message);
    return has_any || error_set(error, ERROR_FAILED, "no cgroups are mounted at %s",
                                root ? root : MACHINE_ROOT);
}

static bool lists(const char *folder, const char *file, const char *controller)
{
    g_auto(GStrv) words = cgroup_files_words(folder, file);
    return g_strv_contains((const char **)words, controller);
}

static bool hand_down(const char *folder, const char *controller, GError **error)
{
    if (!lists(folder, "cgroup.controllers", controller))
        return error_set(error, ERROR_FAILED, "the cgroup %s has no %s controller", folder,
                         controller);
    return lists(folder, "cgroup.subtree_control", controller) ||
           cgroup_files_write(folder, "cgroup.subtree_control", error, "+%s", controller);
}

/* `v1` is the hierarchy that has the control, unless v2 does. */
static char *find_obstacle(const CgroupHome *home, Hierarchy v1)
{
    const char *unified = home->folders[HIERARCHY_UNIFIED];
    if (home->folders[v1])
        return NULL;
    if (!unified)
        return g_strdup_printf("no cgroup with the %s controller can be written", NAMES[v1]);
    g_autofree char *parent = g_path_get_dirname(unified);
    g_autoptr(GError) error = NULL;
    bool works = v1 == HIERARCHY_DEVICES ? device_filter_try(unified, &error)
                                         : hand_down(parent, NAMES[v1], &error) &&
                                               hand_down(unified, NAMES[v1], &error);
    return works ? NULL : g_strdup(error->message);
}

static void remove_empty_children(const char *folder)
{
    g_autoptr(GPtrArray) tree = cgroup_files_tree(folder);
    for (guint i = tree->len; i-- > 1;)
        if (!strchr((const char *)tree->pdata[i] + strlen(folder) + 1, '/'))
            rmdir(tree->pdata[i]);
}

CgroupHome *cgroup_home_open(const char *root, const char *owner)
{
    CgroupHome *home = g_new0(CgroupHome, 1);
    g_autoptr(GError) error = NULL;
    if (!make_folders(home, root, owner, &error)) {
        for (Control control = 0; control < CONTROL_COUNT; control++)
            home->obstacles[control] = g_strdup(error->message);
        return home;
    }
    home->obstacles[CONTROL_DEVICES] = find_obstacle(home, HIERARCHY_DEVICES);
    home->obstacles[CONTROL_CPU] = find_obstacle(home, HIERARCHY_CPU);
    home->obstacles[CONTROL_MEMORY] = find_obstacle(home, HIERARCHY_MEMORY);
    return home;
}

void cgroup_home_tidy(const CgroupHome *home)
{
    for (Hierarchy hierarchy = 0; hierarchy < HIERARCHY_COUNT; hierarchy++)
        if (home->folders[hierarchy])
            remove_empty_children(home->folders[hierarchy]);
}

void cgroup_home_close(CgroupHome *home)
{
    if (!home)
        return;
    for (Hierarchy hierarchy = 0; hierarchy < HIERARCHY_COUNT; hierarchy++) {
        if (home->folders[hierarchy])
            rmdir(home->folders[hierarchy]);
        g_free(home->folders[hierarchy]);
    }
    for (Control control = 0; control < CONTROL_COUNT; control++)
        g_free(home->obstacles[control]);
    g_free(home);
}
