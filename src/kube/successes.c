#include "kube/successes.h"

#include <inttypes.h>

#include "kube/kinship.h"
#include "kube/marks.h"
#include "kube/workload.h"

struct Successes {
    GHashTable *unsorted; /* uid -> KubePod */
    GHashTable *by_uid;   /* -> Success */
    GHashTable *by_gang;  /* -> set of KubePod */
};

typedef struct {
    KubePod *pod;
    char *gang;
} Success;

static void success_destroy(void *item)
{
    Success *success = item;
    kube_pod_unref(success->pod);
    g_free(success->gang);
    g_free(success);
}

Successes *successes_create(void)
{
    Successes *successes = g_new(Successes, 1);
    *successes = (Successes){
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)kube_pod_unref),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, success_destroy),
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
    g_hash_table_unref(successes->unsorted);
    g_free(successes);
}

void successes_forget(Successes *successes, const char *uid)
{
    g_hash_table_remove(successes->unsorted, uid);
    const Success *success = g_hash_table_lookup(successes->by_uid, uid);
    if (!success)
        return;
    GHashTable *pods = g_hash_table_lookup(successes->by_gang, success->gang);
    g_hash_table_remove(pods, success->pod);
    if (!g_hash_table_size(pods))
        g_hash_table_remove(successes->by_gang, success->gang);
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
    if (has_finished(pod) && !marks_have_core(pod))
        g_hash_table_insert(successes->unsorted, (char *)pod->uid, kube_pod_ref(pod));
}

/* Takes `gang` over. */
static void add(Successes *successes, const KubePod *pod, char *gang)
{
    Success *success = g_new(Success, 1);
    *success = (Success){kube_pod_ref(pod), gang};
    g_hash_table_insert(successes->by_uid, (char *)pod->uid, success);
    if (!g_hash_table_contains(successes->by_gang, gang))
        g_hash_table_insert(successes->by_gang, g_strdup(gang), g_hash_table_new(NULL, NULL));
    g_hash_table_add(g_hash_table_lookup(successes->by_gang, gang), success->pod);
}

bool successes_sort(Successes *successes, Relatives *relatives)
{
    GHashTableIter at;
    g_hash_table_iter_init(&at, successes->unsorted);
    for (void *pod; g_hash_table_iter_next(&at, NULL, &pod);) {
        g_auto(Declared) declared = declared_read(pod, relatives);
        if (declared.is_partial)
            continue;
        if (declared.gang)
            add(successes, pod, kinship_gang(pod, &declared));
        g_hash_table_iter_remove(&at);
    }
    return !g_hash_table_size(successes->unsorted);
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
