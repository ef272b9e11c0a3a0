#include "kube/watches.h"

#include "kubeapi/informer.h"

typedef struct {
    Watches *watches;
    KubeKind kind;
    KubeInformer *informer;
} Watch;

struct Watches {
    Mirror *mirror;
    WatchObserver observer;
    Watch kinds[KUBE_KIND_COUNT];
};

static void on_news(void *context)
{
    const WatchObserver *observer = &((Watch *)context)->watches->observer;
    observer->on_news(observer->context);
}

/* One that has ended holds nothing, and a cluster may keep thousands of them. */
static void pass_on_pod(const Watches *watches, const json_t *object)
{
    g_autofree char *uid = kube_object_key(KUBE_POD, object);
    const KubePod *pod = uid ? mirror_pod(watches->mirror, uid) : NULL;
    if (!pod)
        return;
    watches->observer.on_pod(watches->observer.context, pod);
    if (kube_pod_has_ended(pod))
        mirror_remove(watches->mirror, KUBE_POD, uid);
}

static void on_changed(void *context, json_t *object)
{
    Watch *watch = context;
    mirror_put(watch->watches->mirror, watch->kind, object);
    if (watch->kind == KUBE_POD)
        pass_on_pod(watch->watches, object);
    on_news(watch);
}

static void on_deleted(void *context, const KubeName *name, json_t *last)
{
    Watch *watch = context;
    const Watches *watches = watch->watches;
    if (last && watch->kind == KUBE_POD)
        on_changed(watch, last);
    g_autoptr(json_t) object = json_pack("{s{ss ss ss}}", "metadata", "namespace", name->namespace,
                                         "name", name->name, "uid", name->uid);
    g_autofree char *key = kube_object_key(watch->kind, object);
    if (key)
        mirror_remove(watches->mirror, watch->kind, key);
    if (watch->kind == KUBE_POD)
        watches->observer.on_pod_gone(watches->observer.context, name->uid);
    on_news(watch);
}

Watches *watches_create(KubeClient *client, Mirror *mirror, WatchObserver observer)
{
    Watches *watches = g_new(Watches, 1);
    *watches = (Watches){mirror, observer};
    for (KubeKind kind = 0; kind < KUBE_KIND_COUNT; kind++) {
        Watch *watch = &watches->kinds[kind];
        KubeInformerSpec spec = {.path = kube_kind_path(kind),
                                 .changed = on_changed,
                                 .deleted = on_deleted,
                                 .synced = on_news,
                                 .context = watch,
                                 .optional = kube_kind_is_optional(kind)};
        *watch = (Watch){watches, kind, kube_informer_create(client, &spec)};
    }
    return watches;
}

void watches_destroy(Watches *watches)
{
    if (!watches)
        return;
    for (KubeKind kind = 0; kind < KUBE_KIND_COUNT; kind++)
        kube_informer_destroy(watches->kinds[kind].informer);
    g_free(watches);
}

bool watches_are_synced(const Watches *watches)
{
    for (KubeKind kind = 0; kind < KUBE_KIND_COUNT; kind++)
        if (!kube_informer_is_synced(watches->kinds[kind].informer))
            return false;
    return true;
}
