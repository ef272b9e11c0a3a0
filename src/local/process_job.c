#include "local/process_job.h"

#include "local/cgroup.h"
#include "local/handle.h"

enum {
    MOST_ANCESTORS = 4096 /* as reused pids could make a ring */
};

static GArray *list_lineage(pid_t pid)
{
    GArray *lineage = g_array_new(FALSE, FALSE, sizeof(ProcessId));
    ProcessFacts facts;
    for (; lineage->len < MOST_ANCESTORS && process_look_up(pid, &facts); pid = facts.parent)
        g_array_append_val(lineage, facts.id);
    return lineage;
}

/* A user who has cgroups of their own could copy the name, but not the whole path. */
static bool shares_cgroup(pid_t pid, JobId job, ProcessId supervisor)
{
    g_autofree char *name = cgroup_name(job, supervisor);
    g_autofree char *own = cgroup_path_of(pid, name);
    g_autofree char *jobs = own ? cgroup_path_of(supervisor.pid, name) : NULL;
    return jobs && g_str_equal(own, jobs);
}

JobId process_job_find(const Service *service, pid_t pid)
{
    g_autoptr(GArray) lineage = list_lineage(pid);
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(service));
    JobId nearest = NO_ID;
    guint distance = lineage->len;
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        g_autoptr(GArray) supervisors = handle_supervisors(record->handle);
        for (guint j = 0; j < supervisors->len; j++) {
            ProcessId supervisor = g_array_index(supervisors, ProcessId, j);
            if (shares_cgroup(pid, record->id, supervisor))
                return record->id;
            for (guint k = 0; k < distance; k++) {
                if (process_same(g_array_index(lineage, ProcessId, k), supervisor)) {
                    nearest = record->id;
                    distance = k;
                }
            }
        }
    }
    return nearest;
}
