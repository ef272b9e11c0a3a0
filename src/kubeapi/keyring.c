#include "kubeapi/keyring.h"

#include "kubeapi/timing.h"
#include "service/workers.h"

/* However many requests are refused, a plugin runs no more often than this. */
#define FETCH_GAP_MS SECOND_MS

struct KubeKeyring {
    const KubeConfig *config;
    Workers *workers;
    struct event *timer;
    KubeFetched *fetched;
    void *context;

    KubeCredential *credential;
    unsigned serial;
    Millis renew_at;
    Millis next_fetch_at;
    bool fetching;

    /* The worker's, until it is done. */
    KubeCredential *successor;
    GError *failure;
};

static void adopt(KubeKeyring *keyring, KubeCredential *credential)
{
    kube_credential_destroy(keyring->credential);
    keyring->credential = credential;
    keyring->serial++;
    keyring->renew_at = timing_now() + credential->lasts_ms;
}

static void fetch(void *context)
{
    KubeKeyring *keyring = context;
    keyring->successor = kube_credential_fetch(keyring->config, false, &keyring->failure);
}

static void end_fetch(void *context)
{
    KubeKeyring *keyring = context;
    g_autoptr(GError) failure = g_steal_pointer(&keyring->failure);
    keyring->fetching = false;
    keyring->next_fetch_at = timing_now() + FETCH_GAP_MS;
    if (!failure)
        adopt(keyring, g_steal_pointer(&keyring->successor));
    if (keyring->fetched)
        keyring->fetched(keyring->context, failure);
}

static void start_fetch(evutil_socket_t none G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    KubeKeyring *keyring = context;
    workers_run(keyring->workers, fetch, end_fetch, keyring);
}

KubeKeyring *kube_keyring_create(struct event_base *loop, const KubeConfig *config,
                                 KubeFetched *fetched, void *context, GError **error)
{
    g_autoptr(KubeCredential) first = NULL;
    if (!config->plugin.command && !(first = kube_credential_fetch(config, false, error)))
        return NULL;
    Workers *workers = workers_create(loop, error);
    if (!workers)
        return NULL;
    KubeKeyring *keyring = g_new(KubeKeyring, 1);
    *keyring =
        (KubeKeyring){config, workers, evtimer_new(loop, start_fetch, keyring), fetched, context};
    if (first)
        adopt(keyring, g_steal_pointer(&first));
    return keyring;
}

void kube_keyring_destroy(KubeKeyring *keyring)
{
    if (!keyring)
        return;
    keyring->fetched = NULL;
    workers_destroy(keyring->workers);
    event_free(keyring->timer);
    kube_credential_destroy(keyring->credential);
    g_free(keyring);
}

const KubeCredential *kube_keyring_get(KubeKeyring *keyring)
{
    Millis now = timing_now();
    if (!keyring->fetching && (!keyring->credential || now >= keyring->renew_at)) {
        keyring->fetching = true;
        timing_set_timer(keyring->timer, keyring->next_fetch_at - now);
    }
    return keyring->credential;
}

unsigned kube_keyring_serial(const KubeKeyring *keyring)
{
    return keyring->serial;
}

void kube_keyring_reject(KubeKeyring *keyring, unsigned serial)
{
    if (serial == keyring->serial)
        kube_credential_destroy(g_steal_pointer(&keyring->credential));
}
