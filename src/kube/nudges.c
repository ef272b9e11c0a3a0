#include "kube/nudges.h"

#include "service/clock.h"
#include "service/log.h"

#define REST_MS (10 * SECOND_MS)

enum {
    MOST_AT_ONCE = 100,
};

struct Nudges {
    Relatives *relatives;
    KubeClient *client;
    Scope scope;
    GHashTable *recent; /* Nudge by path */
};

typedef struct {
    KubeClient *client;
    char *path;
    json_t *patch;
    Millis rests_until;
    KubeCall *call;
} Nudge;

static void nudge_destroy(void *item)
{
    Nudge *nudge = item;
    kube_call_cancel(nudge->call);
    json_decref(nudge->patch);
    g_free(nudge->path);
    g_free(nudge);
}

static void send_patch(Nudge *nudge, const char *part, KubeDone *done)
{
    g_autofree char *path = g_strconcat(nudge->path, part, NULL);
    KubeRequest request = {KUBE_MERGE_PATCH, path, nudge->patch, KUBE_FEEDBACK, true};
    nudge->call = kube_client_send(nudge->client, &request, done, nudge, NULL);
}

static void on_sent(void *context, const KubeReply *reply)
{
    Nudge *nudge = context;
    nudge->call = NULL;
    if (reply->status == KUBE_CONFLICT)
        nudge->rests_until = 0;
    if (reply->problem && reply->status != KUBE_NOT_FOUND && reply->status != KUBE_CONFLICT)
        log_line("warning: cannot let %s make its pods: %s", nudge->path, reply->problem);
}

/* Whether the status is a subresource depends on the release of the definition. */
static void on_status_sent(void *context, const KubeReply *reply)
{
    if (reply->status == KUBE_NOT_FOUND)
        send_patch(context, "", on_sent);
    else
        on_sent(context, reply);
}

/* To this version, so that it undoes nothing that we haven't seen. */
static void nudge(Nudges *nudges, const Relative *held, char *path)
{
    Nudge *made = g_new(Nudge, 1);
    *made =
        (Nudge){nudges->client, path, json_loads(labels_get(held->digest, FACT_RELEASE), 0, NULL),
                clock_now() + REST_MS};
    g_autoptr(json_t) version =
        json_pack("{s{ss*}}", "metadata", "resourceVersion", labels_get(held->digest, FACT_HELD));
    json_object_update_recursive(made->patch, version);
    g_hash_table_insert(nudges->recent, path, made);
    if (json_object_get(made->patch, "status"))
        send_patch(made, "/status", on_status_sent);
    else
        send_patch(made, "", on_sent);
}

static bool is_ours(Nudges *nudges, const Relative *held)
{
    if (!scope_has_namespace(&nudges->scope, held->namespace))
        return false;
    return labels_get(held->digest, FACT_NAMES_US) ||
           labels_get(relatives_find_owner(nudges->relatives, held).digest, FACT_NAMES_US);
}

/* While Kueue is there, it decides when its Jobs resume. A Job's owner does so in any case. */
static bool is_for_others(Nudges *nudges, const Relative *held)
{
    if (held->kind != KIND_JOB)
        return false;
    bool lacks_new = relatives_lack_api(nudges->relatives, KIND_KUEUE_PRIORITY);
    bool lacks_old = relatives_lack_api(nudges->relatives, KIND_OLD_KUEUE_PRIORITY);
    const char *owner = labels_get(held->digest, FACT_OWNER_KIND);
    return !lacks_new || !lacks_old || (owner && !g_str_equal(owner, "CronJob"));
}

static gboolean has_rested(void *path G_GNUC_UNUSED, void *item, void *context G_GNUC_UNUSED)
{
    const Nudge *nudge = item;
    return !nudge->call && nudge->rests_until <= clock_now();
}

void nudges_send(Nudges *nudges)
{
    g_hash_table_foreach_remove(nudges->recent, has_rested, NULL);
    g_autoptr(GArray) all = relatives_list_held(nudges->relatives);
    for (guint i = 0, sent = 0; i < all->len && sent < MOST_AT_ONCE; i++) {
        const Relative *held = &g_array_index(all, Relative, i);
        if (!is_ours(nudges, held) || is_for_others(nudges, held))
            continue;
        g_autofree char *path = kinds_path(held->kind, held->namespace, held->name);
        if (!path || g_hash_table_contains(nudges->recent, path))
            continue;
        nudge(nudges, held, g_steal_pointer(&path));
        sent++;
    }
}

Nudges *nudges_create(Relatives *relatives, KubeClient *client, Scope scope)
{
    Nudges *nudges = g_new(Nudges, 1);
    *nudges = (Nudges){relatives, client, scope,
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, nudge_destroy)};
    return nudges;
}

void nudges_destroy(Nudges *nudges)
{
    if (!nudges)
        return;
    g_hash_table_unref(nudges->recent);
    g_free(nudges);
}
