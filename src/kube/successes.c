#include "kube/successes.h"

#include <inttypes.h>

#include "kube/kinship.h"
#include "kube/marks.h"
#include "kube/workload.h"

struct Successes {
    GHashTable *by_uid;  /* -> KubePod */
    GHashTable *by_gang; /* -> set of KubePod */
};

Successes *successes_create(void)
{
    Successes *successes = g_new(Successes, 1);
    *successes = (Successes){
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)kube_pod_unref),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref),
    };
    return successes;
}

void successes_destroy(Successes *successes)
{
    if (!successes)
        return;
    g_hash_table_unref(successes->by_gang);
    g_hash_table_unref(successes->by_uid);
    g_free(successes);
}

void successes_forget(Successes *successes, const char *uid)
{
    const KubePod *pod = g_hash_table_lookup(successes->by_uid, uid);
    if (!pod)
        return;
    g_autofree char *gang = kinship_gang(pod);
    GHashTable *pods = g_hash_table_lookup(successes->by_gang, gang);
    g_hash_table_remove(pods, pod);
    if (!g_hash_table_size(pods))
        g_hash_table_remove(successes->by_gang, gang);
    g_hash_table_remove(successes->by_uid, uid);
}

/* Whatever a pod exits with once it is told to stop, it hasn't finished its work. */
static bool has_finished(const KubePod *pod)
{
    return pod->phase == POD_SUCCEEDED && pod->deleted_at >= NEVER && !marks_have_notice(pod);
}

void successes_note(Successes *successes, const KubePod *pod)
{
    successes_forget(successes, pod->uid);
    /* An extra's success leaves the least number of pods as it was. */
    g_autofree char *gang = has_finished(pod) && !marks_have_core(pod) ? kinship_gang(pod) : NULL;
    if (!gang)
        return;
    KubePod *kept = kube_pod_ref(pod);
    g_hash_table_insert(successes->by_uid, (char *)kept->uid, kept);
    if (!g_hash_table_contains(successes->by_gang, gang))
        g_hash_table_insert(successes->by_gang, g_strdup(gang), g_hash_table_new(NULL, NULL));
    g_hash_table_add(g_hash_table_lookup(successes->by_gang, gang), kept);
}

guint successes_count_named(const Successes *successes, const char *gang)
{
    GHashTable *pods = g_hash_table_lookup(successes->by_gang, gang);
    return pods ? g_hash_table_size(pods) : 0;
}

static const char *owner_of(const KubePod *pod)
{
    return pod->owner.uid ? pod->owner.uid : "";
}

void successes_note_owners(Workload *workload)
{
    if (!workload->owners)
        workload->owners = json_object();
    for (guint i = 0; i < workload->placed->len; i++)
        json_object_set_new(workload->owners, owner_of(member_pod_at(workload->placed, i)),
                            json_true());
}

/* A gang may have several owners, or none, so a job that goes on keeps all its own successes. */
guint successes_count_kin(const Successes *successes, const Workload *workload)
{
    GHashTable *pods = g_hash_table_lookup(successes->by_gang, workload->line);
    if (!pods)
        return 0;
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    bool goes_on = false;
    for (guint i = 0; i < workload->pending->len; i++) {
        const KubePod *pod = member_pod_at(workload->pending, i);
        if (pod->owner.uid)
            g_hash_table_add(owners, (char *)pod->owner.uid);
        goes_on |= json_object_get(workload->owners, owner_of(pod)) != NULL;
    }
    g_autofree char *job = g_strdup_printf("%" PRId64, workload->job);
    g_autoptr(GList) named = g_hash_table_get_keys(pods);
    guint count = 0;
    for (const GList *at = named; at; at = at->next) {
        const KubePod *pod = at->data;
        count += g_hash_table_contains(owners, owner_of(pod)) ||
                 (goes_on && g_strcmp0(labels_get(pod->annotations, MARK_JOB), job) == 0);
    }
    return count;
}
