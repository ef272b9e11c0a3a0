/* Each round reads the Lease, unless we have its latest version, and writes it if it is ours or
 * free. A write names the version that it replaces, so only one of two rivals succeeds. Times in
 * the Lease are for people: it is free once we have seen it unchanged for its whole duration. */
#include "kubeapi/lease.h"

#include <string.h>

#include "kubeapi/complaints.h"
#include "kubeapi/path.h"
#include "kubeapi/timing.h"
#include "kubeapi/upkeep.h"
#include "service/log.h"

#define HAND_BACK_MS (2 * SECOND_MS)

typedef enum {
    WAITING,
    HOLDING,
    LOST,
} Standing;

struct KubeLease {
    KubeClient *client;
    char *collection;
    char *path;
    char *name;
    char *identity;
    Millis duration_ms;
    void (*acquired)(void *context);
    void (*lost)(void *context, const char *why);
    void *context;

    Standing standing;
    Millis held_until;
    bool is_overdue;    /* we have noticed that this has passed */
    Millis written_at;  /* when our latest write was sent */
    json_t *ours;       /* the Lease as we last wrote it; NULL if it may have changed since */
    json_t *rival;      /* its spec, when we last saw another holder */
    Millis rival_until; /* when that holder has surely stopped */
    int logged_status;
    KubeCall *call;
    struct event *next_round;
    struct event *expiry;
};

static const char *holder_in(const json_t *spec)
{
    const char *holder = json_string_value(json_object_get(spec, "holderIdentity"));
    return holder ? holder : "";
}

/* The API's numbers have 32 bits, and one more must fit too. */
static json_int_t number_in(const json_t *spec, const char *key)
{
    json_int_t number = json_integer_value(json_object_get(spec, key));
    return CLAMP(number, 0, INT32_MAX - 1);
}

static void lose(KubeLease *lease, const char *why)
{
    lease->standing = LOST;
    kube_client_set_fence(lease->client, 0);
    kube_call_cancel(g_steal_pointer(&lease->call));
    event_del(lease->next_round);
    event_del(lease->expiry);
    lease->lost(lease->context, why);
}

static bool has_lapsed(const KubeLease *lease)
{
    return lease->standing == HOLDING && timing_now() >= lease->held_until;
}

/* The fault may be a long turn of our own loop, so the last chance runs from when we notice. */
static void expire(evutil_socket_t none G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    KubeLease *lease = context;
    if (lease->is_overdue) {
        lose(lease, "the Lease could not be renewed in time");
        return;
    }
    lease->is_overdue = true;
    log_line("warning: the Lease %s was not renewed in time; nothing is written until it is",
             lease->name);
    timing_set_timer(lease->expiry, lease->duration_ms);
}

static void end_round(KubeLease *lease, const KubeReply *reply)
{
    if (reply->problem && reply->status != KUBE_CONFLICT && reply->status != lease->logged_status &&
        !kube_complaints_cover(reply))
        log_line("cannot hold the Lease %s: %s", lease->name, reply->problem);
    if (reply->problem)
        lease->logged_status = reply->status;
    timing_set_timer(lease->next_round, lease->duration_ms / (reply->problem ? 16 : 8));
}

static void send_request(KubeLease *lease, KubeVerb verb, const json_t *body, KubeDone *done)
{
    KubeRequest request = {verb, verb == KUBE_POST ? lease->collection : lease->path, body,
                           .timeout_ms = MAX(lease->duration_ms / 5, SECOND_MS)};
    lease->call =
        kube_client_send_upkeep(lease->client, KUBE_LANE_LEASE, &request, NULL, done, lease);
}

static void on_written(void *context, const KubeReply *reply)
{
    KubeLease *lease = context;
    lease->call = NULL;
    end_round(lease, reply);
    Millis now = timing_now();
    Millis until = lease->written_at + lease->duration_ms * 2 / 3;
    if (reply->problem || now >= until)
        return;
    if (lease->is_overdue)
        log_line("the Lease %s is renewed, and nobody else has held it", lease->name);
    lease->is_overdue = false;
    lease->ours = kube_reply_json(reply);
    lease->logged_status = 0;
    lease->held_until = until;
    kube_client_set_fence(lease->client, until);
    timing_set_timer(lease->expiry, until - now);
    if (lease->standing == WAITING) {
        lease->standing = HOLDING;
        lease->acquired(lease->context);
    }
}

static json_t *micro_time_now(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *text = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%fZ");
    return json_string(text);
}

/* `object` is the Lease as it stands, which this alters, or NULL if there is none. */
static void write_ours(KubeLease *lease, json_t *object)
{
    g_autoptr(json_t) body =
        object ? json_incref(object)
               : json_pack("{s:s, s:s, s:{s:o}, s:{}}", "apiVersion", "coordination.k8s.io/v1",
                           "kind", "Lease", "metadata", "name", json_text(lease->name), "spec");
    json_t *spec = json_object_get(body, "spec");
    if (lease->standing == WAITING || !object) {
        json_int_t transitions = number_in(spec, "leaseTransitions");
        json_object_set_new(spec, "leaseTransitions", json_integer(transitions + (object != NULL)));
        json_object_set_new(spec, "acquireTime", micro_time_now());
    }
    json_object_set_new(spec, "holderIdentity", json_text(lease->identity));
    json_object_set_new(spec, "leaseDurationSeconds", json_integer(lease->duration_ms / SECOND_MS));
    json_object_set_new(spec, "renewTime", micro_time_now());
    lease->written_at = timing_now();
    send_request(lease, object ? KUBE_PUT : KUBE_POST, body, on_written);
}

static void observe_rival(KubeLease *lease, json_t *spec)
{
    if (json_equal(spec, lease->rival))
        return;
    if (strcmp(holder_in(spec), holder_in(lease->rival)) != 0)
        log_line("waiting for the Lease %s, which %s holds", lease->name, holder_in(spec));
    json_decref(lease->rival);
    lease->rival = json_incref(spec);
    json_int_t duration_s = number_in(spec, "leaseDurationSeconds");
    lease->rival_until =
        timing_now() + (duration_s > 0 ? duration_s * SECOND_MS : lease->duration_ms);
}

static void on_read(void *context, const KubeReply *reply)
{
    KubeLease *lease = context;
    lease->call = NULL;
    g_autoptr(json_t) object = reply->problem ? NULL : kube_reply_json(reply);
    json_t *spec = json_object_get(object, "spec");
    const char *holder = holder_in(spec);
    bool is_taken = *holder && strcmp(holder, lease->identity) != 0;
    if (is_taken && lease->standing == HOLDING) {
        g_autofree char *why = g_strdup_printf("%s has taken the Lease", holder);
        lose(lease, why);
        return;
    }
    if (has_lapsed(lease) && !*holder && (object || reply->status == KUBE_NOT_FOUND)) {
        lose(lease, "it ran out, and is no longer in our name");
        return;
    }
    if (is_taken)
        observe_rival(lease, spec);
    /* If it has been deleted, its holder may not know yet. */
    bool rival_may_act =
        lease->standing == WAITING && (is_taken || !object) && timing_now() < lease->rival_until;
    if (rival_may_act || (!json_is_object(spec) && reply->status != KUBE_NOT_FOUND))
        end_round(lease, reply);
    else
        write_ours(lease, object);
}

static void begin_round(evutil_socket_t none G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    KubeLease *lease = context;
    g_autoptr(json_t) ours = g_steal_pointer(&lease->ours);
    if (ours)
        write_ours(lease, ours);
    else
        send_request(lease, KUBE_GET, NULL, on_read);
}

static char *make_identity(void)
{
    g_autofree char *random = g_uuid_string_random();
    return g_strconcat(g_get_host_name(), "_", random, NULL);
}

KubeLease *kube_lease_create(KubeClient *client, const KubeLeaseSpec *spec)
{
    KubeLease *lease = g_new(KubeLease, 1);
    *lease = (KubeLease){
        .client = client,
        .collection =
            kube_path("/apis/coordination.k8s.io/v1/namespaces/%s/leases", spec->namespace),
        .path = kube_path("/apis/coordination.k8s.io/v1/namespaces/%s/leases/%s", spec->namespace,
                          spec->name),
        .name = g_strdup(spec->name),
        .identity = spec->identity ? g_utf8_make_valid(spec->identity, -1) : make_identity(),
        .duration_ms = (spec->duration_s ? spec->duration_s : KUBE_LEASE_DURATION_S) * SECOND_MS,
        .acquired = spec->acquired,
        .lost = spec->lost,
        .context = spec->context,
        .next_round = evtimer_new(kube_client_loop(client), begin_round, lease),
        .expiry = evtimer_new(kube_client_loop(client), expire, lease),
    };
    kube_client_set_fence(client, 0);
    timing_set_timer(lease->next_round, 0);
    return lease;
}

/* True if there is nothing more to try. */
static bool hand_back(KubeLease *lease, Millis deadline)
{
    KubeRequest request = {KUBE_GET, lease->path, .timeout_ms = MAX(deadline - timing_now(), 1)};
    g_autoptr(json_t) object = kube_client_ask(lease->client, &request);
    json_t *spec = json_object_get(object, "spec");
    if (strcmp(holder_in(spec), lease->identity) != 0)
        return true;
    json_object_del(spec, "holderIdentity");
    request =
        (KubeRequest){KUBE_PUT, lease->path, object, .timeout_ms = MAX(deadline - timing_now(), 1)};
    g_autoptr(json_t) written = kube_client_ask(lease->client, &request);
    return written != NULL;
}

void kube_lease_destroy(KubeLease *lease)
{
    if (!lease)
        return;
    kube_client_set_fence(lease->client, 0);
    kube_call_cancel(lease->call);
    /* A binding on its way could land after the next instance has read the cluster, so then the
     * Lease is left to run out. A renewal on its way can spoil the first try. */
    Millis deadline = timing_now() + HAND_BACK_MS;
    if (lease->written_at && lease->standing != LOST && !kube_client_is_writing(lease->client) &&
        !hand_back(lease, deadline))
        hand_back(lease, deadline);
    event_free(lease->next_round);
    event_free(lease->expiry);
    json_decref(lease->ours);
    json_decref(lease->rival);
    g_free(lease->collection);
    g_free(lease->path);
    g_free(lease->name);
    g_free(lease->identity);
    g_free(lease);
}

bool kube_lease_is_held(const KubeLease *lease)
{
    return lease->standing == HOLDING && timing_now() < lease->held_until;
}
