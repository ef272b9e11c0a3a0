#include "kube/intake.h"

#include "kube/kinship.h"
#include "kube/marks.h"

bool intake_is_ours(const KubePod *pod, const Scope *scope)
{
    return scope_has_name(scope, pod->scheduler_name) && scope_has_namespace(scope, pod->namespace);
}

/* Other pods take only CPUs and memory, which the mirror counts. */
static bool is_of_interest(const KubePod *pod, bool is_ours)
{
    if (pod->node_name)
        return is_ours || pod->gpus;
    return is_ours && !pod->gate && pod->deleted_at >= NEVER;
}

void intake_pod(Workloads *table, const KubePod *pod, bool is_ours, bool is_first_read)
{
    if (is_ours)
        successes_note(workloads_successes(table), pod);
    Member *member = workloads_find_member(table, pod->uid);
    if (member) {
        if (!labels_equal(member->pod->labels, pod->labels) ||
            !labels_equal(member->pod->annotations, pod->annotations) ||
            member->pod->owner.uid != pod->owner.uid)
            g_hash_table_add(workloads_undeclared(table), member);
        member_update(member, pod);
        if (member->workload)
            workload_touch(member->workload);
    } else if (is_of_interest(pod, is_ours) && (is_first_read || !kube_pod_has_ended(pod))) {
        workloads_add_member(table, member_create(pod, is_ours));
    }
}

void intake_pod_gone(Workloads *table, const char *uid)
{
    successes_forget(workloads_successes(table), uid);
    Member *member = workloads_find_member(table, uid);
    if (!member)
        return;
    member->is_gone = true;
    if (member->workload)
        workload_touch(member->workload);
}

/* One that is on its way out stays as it was, though it may have been taken from its owner. What a
 * member has had stands until the whole of the next is known. Returns whether it is. */
static gboolean redeclare(void *item, void *value G_GNUC_UNUSED, void *relatives)
{
    Member *member = item;
    bool is_leaving = member_is_terminating(member) || marks_have_notice(member->pod);
    if (member->workload && member->pod->node_name && is_leaving)
        return true;
    Declared declared = declared_read(member->pod, relatives);
    bool is_known = !declared.is_partial;
    if (member->workload && (!is_known || declared_equal(&declared, &member->declared))) {
        declared_clear(&declared);
        return is_known;
    }
    declared_clear(&member->declared);
    member->declared = declared;
    if (member->workload)
        workload_touch(member->workload);
    return is_known;
}

bool intake_declare(Workloads *table, Relatives *relatives)
{
    GHashTable *undeclared = workloads_undeclared(table);
    g_autoptr(GList) all = relatives_take_change(relatives) ? workloads_list_members(table) : NULL;
    for (const GList *at = all; at; at = at->next)
        g_hash_table_add(undeclared, at->data);
    g_hash_table_foreach_remove(undeclared, redeclare, relatives);
    return successes_sort(workloads_successes(table), relatives) && !g_hash_table_size(undeclared);
}

static void file_pending(Workloads *table, Member *member, const char *gang)
{
    g_autofree char *line = gang ? g_strdup(gang) : kinship_line(member->pod);
    Workload *workload = workloads_find_open(table, line);
    if (!workload)
        workload = workload_create(table, line, gang != NULL);
    workload_set_open(workload, gang != NULL);
    workload_add(workload, member, false);
}

/* It is running already, so it can join only a gang that is being found in the same way. */
static void file_bound(Workloads *table, Member *member, const char *gang)
{
    Workload *workload = workloads_find_open(table, gang);
    if (!gang) {
        g_autofree char *line = member->is_ours ? kinship_line(member->pod) : NULL;
        workload = workload_create(table, line, false);
    } else if (!workload) {
        workload = workload_create(table, gang, true);
    } else if (workload->job != NO_ID) {
        workload = workload_create(table, NULL, false);
    }
    workload_add(workload, member, true);
}

static void file(Workloads *table, Member *member)
{
    g_autofree char *gang = member->is_ours ? kinship_gang(member->pod, &member->declared) : NULL;
    if (member_has_left(member)) {
        workloads_destroy_member(table, member);
        return;
    }
    if (!member_is_bound(member) && g_hash_table_contains(workloads_undeclared(table), member)) {
        workloads_unfile(table, member);
        return;
    }
    if (member_is_bound(member))
        file_bound(table, member, gang);
    else
        file_pending(table, member, gang);
    workload_join_family(member->workload, kinship_family(member->pod));
}

static int filing_rank(const Member *member)
{
    return member_is_bound(member) ? 0 : 1;
}

static int compare_filing(const void *left, const void *right)
{
    int order = filing_rank(*(Member *const *)left) - filing_rank(*(Member *const *)right);
    return order ? order : member_compare_age(left, right);
}

void intake_file(Workloads *table)
{
    g_autoptr(GPtrArray) members = workloads_take_unfiled(table);
    g_ptr_array_sort(members, compare_filing); /* stable */
    for (guint i = 0; i < members->len; i++)
        if (!((Member *)members->pdata[i])->workload)
            file(table, members->pdata[i]);
}
