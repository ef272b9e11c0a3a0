#include "local/cgroup.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "local/cgroup_files.h"
#include "local/device_filter.h"

enum {
    CPU_PERIOD_US = 100000, /* the kernel's default */
    BYTES_PER_MIB = 1 << 20,
};

struct Cgroup {
    char *name;
    ProcessId supervisor;
    char *folders[HIERARCHY_COUNT];
    bool enforces[CONTROL_COUNT];
};

char *cgroup_name(JobId job, ProcessId supervisor)
{
    return g_strdup_printf("job-%" PRId64 "-%d", job, supervisor.pid);
}

char *cgroup_path_of(pid_t pid, const char *name)
{
    g_autofree char *file = g_strdup_printf("/proc/%d/cgroup", pid);
    g_autofree char *part = g_strconcat("/", name, NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(file, &text, NULL, NULL) ? text : "", "\n", -1);
    /* From the end, where v2 is. */
    for (guint i = g_strv_length(lines); i-- > 0;) {
        const char *found = strstr(lines[i], part);
        const char *end = found ? found + strlen(part) : NULL;
        const char *path = strchr(lines[i], '/');
        if (end && (!*end || *end == '/'))
            return g_strndup(path, (gsize)(end - path));
    }
    return NULL;
}

Cgroup *cgroup_find(const CgroupHome *home, JobId job, ProcessId supervisor)
{
    Cgroup *cgroup = g_atomic_rc_box_new0(Cgroup);
    cgroup->name = cgroup_name(job, supervisor);
    cgroup->supervisor = supervisor;
    for (Hierarchy i = 0; i < HIERARCHY_COUNT; i++)
        if (home->folders[i])
            cgroup->folders[i] = g_build_filename(home->folders[i], cgroup->name, NULL);
    for (Control control = 0; control < CONTROL_COUNT; control++)
        cgroup->enforces[control] = !home->obstacles[control];
    return cgroup;
}

Cgroup *cgroup_ref(Cgroup *cgroup)
{
    return g_atomic_rc_box_acquire(cgroup);
}

static void clear(void *item)
{
    Cgroup *cgroup = item;
    g_free(cgroup->name);
    for (Hierarchy i = 0; i < HIERARCHY_COUNT; i++)
        g_free(cgroup->folders[i]);
}

void cgroup_unref(Cgroup *cgroup)
{
    g_atomic_rc_box_release_full(cgroup, clear);
}

/* ---- Limits ---- */

static const char *folder_for(const Cgroup *cgroup, Hierarchy v1)
{
    return cgroup->folders[cgroup->folders[v1] ? v1 : HIERARCHY_UNIFIED];
}

static bool limit_cpu(const Cgroup *cgroup, int64_t milli, GError **error)
{
    const char *file = cgroup->folders[HIERARCHY_CPU] ? "cpu.cfs_quota_us" : "cpu.max";
    return cgroup_files_write(folder_for(cgroup, HIERARCHY_CPU), file, error, "%" PRId64,
                              milli * CPU_PERIOD_US / MILLI);
}

static bool limit_memory(const Cgroup *cgroup, int64_t mib, GError **error)
{
    const char *folder = folder_for(cgroup, HIERARCHY_MEMORY);
    bool is_v1 = cgroup->folders[HIERARCHY_MEMORY] != NULL;
    int64_t bytes = mib * BYTES_PER_MIB;
    if (!cgroup_files_write(folder, is_v1 ? "memory.limit_in_bytes" : "memory.max", error,
                            "%" PRId64, bytes))
        return false;
    /* No swap on top. A kernel that doesn't count swap lacks the file. */
    cgroup_files_write(folder, is_v1 ? "memory.memsw.limit_in_bytes" : "memory.swap.max", NULL,
                       "%" PRId64, is_v1 ? bytes : 0);
    return true;
}

bool cgroup_create(const Cgroup *cgroup, CgroupLimits limits, GError **error)
{
    for (Hierarchy i = 0; i < HIERARCHY_COUNT; i++)
        if (cgroup->folders[i] && !cgroup_files_make(cgroup->folders[i], error))
            return false;
    if (limits.cpu_milli && cgroup->enforces[CONTROL_CPU] &&
        !limit_cpu(cgroup, limits.cpu_milli, error))
        return false;
    if (limits.memory_mib && cgroup->enforces[CONTROL_MEMORY] &&
        !limit_memory(cgroup, limits.memory_mib, error))
        return false;
    return !limits.denied || !cgroup->enforces[CONTROL_DEVICES] ||
           device_filter_deny(folder_for(cgroup, HIERARCHY_DEVICES), limits.denied, error);
}

bool cgroup_enter(const Cgroup *cgroup, ProcessId process, GError **error)
{
    for (Hierarchy i = 0; i < HIERARCHY_COUNT; i++) {
        if (!cgroup->folders[i])
            continue;
        /* The kernel takes only a pid, which must not have become another's. */
        if (process_is_gone(process))
            return error_set(error, ERROR_FAILED, "process %d is gone", process.pid);
        if (!cgroup_files_write(cgroup->folders[i], "cgroup.procs", error, "%d", process.pid))
            return false;
    }
    return true;
}

bool cgroup_ran_out_of_memory(const Cgroup *cgroup)
{
    if (!cgroup->enforces[CONTROL_MEMORY])
        return false;
    const char *file = cgroup->folders[HIERARCHY_MEMORY] ? "memory.oom_control" : "memory.events";
    g_auto(GStrv) words = cgroup_files_words(folder_for(cgroup, HIERARCHY_MEMORY), file);
    for (char **word = words; word[0] && word[1]; word++)
        if (g_str_equal(word[0], "oom_kill"))
            return !g_str_equal(word[1], "0");
    return false;
}

/* ---- The end ---- */

/* It is identified first and found in the cgroup second, so a reused pid is never killed. */
static void kill_member(const Cgroup *cgroup, ProcessId process)
{
    g_autofree char *path = cgroup_path_of(process.pid, cgroup->name);
    if (path)
        process_signal(process, SIGKILL, 0);
}

static bool kill_tree(const Cgroup *cgroup, const char *folder)
{
    bool found = false;
    g_autoptr(GPtrArray) tree = cgroup_files_tree(folder);
    for (guint i = 0; i < tree->len; i++) {
        g_auto(GStrv) pids = cgroup_files_words(tree->pdata[i], "cgroup.procs");
        for (char **pid = pids; *pid; pid++) {
            ProcessFacts facts;
            bool is_known = process_look_up((pid_t)g_ascii_strtoll(*pid, NULL, 10), &facts);
            if (is_known && process_same(facts.id, cgroup->supervisor))
                continue;
            found = true;
            if (is_known)
                kill_member(cgroup, facts.id);
        }
    }
    return found;
}

static void hold_still(const Cgroup *cgroup, bool still)
{
    if (cgroup->folders[HIERARCHY_PIDS])
        cgroup_files_write(cgroup->folders[HIERARCHY_PIDS], "pids.max", NULL, "%s",
                           still ? "0" : "max");
    if (cgroup->folders[HIERARCHY_UNIFIED])
        cgroup_files_write(cgroup->folders[HIERARCHY_UNIFIED], "cgroup.freeze", NULL, "%d", still);
}

/* Forking is stopped meanwhile, or a job could keep ahead of us. cgroup.kill would take the
 * supervisor too, before it has recorded the end. */
bool cgroup_kill(const Cgroup *cgroup)
{
    hold_still(cgroup, true);
    bool found = false;
    for (Hierarchy i = 0; i < HIERARCHY_COUNT; i++)
        found |= cgroup->folders[i] && kill_tree(cgroup, cgroup->folders[i]);
    hold_still(cgroup, false);
    return found;
}

bool cgroup_remove(const Cgroup *cgroup)
{
    for (Hierarchy i = 0; i < HIERARCHY_COUNT; i++)
        if (cgroup->folders[i] && !cgroup_files_remove(cgroup->folders[i]))
            return false;
    return true;
}
