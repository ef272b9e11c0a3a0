/* With a version we watch from it; without one we list, which gives one. The server ends each watch
 * after `watch_s`, so one that goes on longer has stalled. Lists name no version: that would allow
 * an answer from a cache older than what we, or the instance before us, have acted on. */
#include "kubeapi/informer.h"

#include <string.h>

#include "kubeapi/census.h"
#include "kubeapi/complaints.h"
#include "kubeapi/decode.h"
#include "kubeapi/path.h"
#include "kubeapi/timing.h"
#include "kubeapi/upkeep.h"
#include "service/log.h"

#define PAGE_ITEMS "250"
#define LIST_TIMEOUT_MS (70 * SECOND_MS) /* the server gives up after 60 s */

enum {
    WATCH_S = 45,
    MOST_ABSENT_PAUSE_MS = 10000,
};

struct KubeInformer {
    KubeClient *client;
    KubeCensus *census;
    char *path;
    char *selectors; /* the end of a query */
    int watch_s;
    void (*synced)(void *context);
    void (*refused)(void *context, const KubeReply *reply);
    void *context;
    bool optional;

    int absence;
    char *version;
    char *next_page;
    KubeCall *call;
    struct event *timer;
    Millis watch_began;
    int failures;
    int logged_status;
};

static void proceed(KubeInformer *informer);

static void replace(char **text, const char *with)
{
    g_free(*text);
    *text = with && *with ? g_strdup(with) : NULL;
}

static void fail(KubeInformer *informer, const KubeReply *reply)
{
    bool is_routine = reply->status == KUBE_GONE || reply->status == KUBE_TOO_MANY_REQUESTS;
    if (reply->problem && !is_routine && !kube_complaints_cover(reply) &&
        reply->status != informer->logged_status) {
        log_line("cannot read %s: %s", informer->path ? informer->path : "a list", reply->problem);
        informer->logged_status = reply->status;
    }
    timing_set_timer(informer->timer, timing_back_off(informer->failures++, reply->retry_after_ms));
    if (informer->refused && !informer->version && reply->status / 100 == 4 && !is_routine)
        informer->refused(informer->context, reply);
}

static void succeed(KubeInformer *informer)
{
    informer->failures = 0;
    informer->logged_status = 0;
}

/* ---- Listing ---- */

static void on_item(void *census, json_t *item)
{
    kube_census_see(census, item);
}

static void count_as_empty(KubeInformer *informer, int status)
{
    bool is_news = informer->absence != status;
    informer->absence = status;
    replace(&informer->next_page, NULL);
    kube_census_begin_count(informer->census);
    kube_census_end_count(informer->census);
    Millis pause = timing_back_off(informer->failures++, 0);
    timing_set_timer(informer->timer, MIN(pause, MOST_ABSENT_PAUSE_MS));
    if (is_news && informer->synced)
        informer->synced(informer->context);
}

static void on_page(void *context, const KubeReply *reply)
{
    KubeInformer *informer = context;
    informer->call = NULL;
    if (informer->optional &&
        (reply->status == KUBE_NOT_FOUND || reply->status == KUBE_FORBIDDEN)) {
        count_as_empty(informer, reply->status);
        return;
    }
    if (reply->problem) {
        if (reply->status == KUBE_GONE)
            replace(&informer->next_page, NULL);
        fail(informer, reply);
        return;
    }
    informer->absence = 0;
    g_autoptr(json_t) metadata =
        kube_decode_page(reply->text, reply->length, on_item, informer->census);
    const char *version = json_string_value(json_object_get(metadata, "resourceVersion"));
    if (!version || !*version) {
        fail(informer, &(KubeReply){reply->status, "the answer is not a list in JSON", ""});
        return;
    }
    replace(&informer->next_page, json_string_value(json_object_get(metadata, "continue")));
    if (!informer->next_page) {
        kube_census_end_count(informer->census);
        replace(&informer->version, version);
        if (informer->synced)
            informer->synced(informer->context);
    }
    proceed(informer);
}

static void list(KubeInformer *informer)
{
    if (!informer->next_page)
        kube_census_begin_count(informer->census);
    g_autofree char *query = kube_path("?limit=" PAGE_ITEMS "&continue=%s",
                                       informer->next_page ? informer->next_page : "");
    g_autofree char *path =
        informer->path ? g_strconcat(informer->path, query, informer->selectors, NULL) : NULL;
    KubeRequest request = {KUBE_GET, path, .timeout_ms = LIST_TIMEOUT_MS};
    informer->call = kube_client_send_upkeep(informer->client, KUBE_LANE_INFORMERS, &request, NULL,
                                             on_page, informer);
}

/* ---- Watching ---- */

static bool on_event(void *context, const char *text, size_t length)
{
    KubeInformer *informer = context;
    g_autoptr(json_t) event = kube_decode_event(text, length);
    const char *type = json_string_value(json_object_get(event, "type"));
    json_t *object = json_object_get(event, "object");
    const char *version = kube_metadata_text(object, "resourceVersion");
    /* An ERROR is nearly always a 410. After any, or nonsense, only a list can say what we missed.
     */
    if (!type || strcmp(type, "ERROR") == 0 || !*version) {
        replace(&informer->version, NULL);
        return false;
    }
    replace(&informer->version, version);
    succeed(informer);
    if (strcmp(type, "DELETED") == 0)
        kube_census_see_deleted(informer->census, object);
    else if (strcmp(type, "BOOKMARK") != 0)
        kube_census_see(informer->census, object);
    return true;
}

static void on_watch_end(void *context, const KubeReply *reply)
{
    KubeInformer *informer = context;
    informer->call = NULL;
    /* Our version is too old, or too new for a server whose etcd was restored. */
    if (reply->status == KUBE_GONE || strstr(reply->text, "ResourceVersionTooLarge"))
        replace(&informer->version, NULL);
    if (informer->optional && reply->status == KUBE_NOT_FOUND) {
        replace(&informer->version, NULL);
        proceed(informer);
    } else if (timing_now() - informer->watch_began >= SECOND_MS && !reply->problem) {
        succeed(informer);
        proceed(informer);
    } else {
        fail(informer, reply);
    }
}

static void watch(KubeInformer *informer)
{
    g_autofree char *query =
        kube_path("?watch=1&allowWatchBookmarks=true&resourceVersion=%s", informer->version);
    g_autofree char *path = g_strdup_printf("%s%s&timeoutSeconds=%d%s", informer->path, query,
                                            informer->watch_s, informer->selectors);
    Millis length_ms = informer->watch_s * SECOND_MS;
    KubeRequest request = {KUBE_GET, path, .timeout_ms = length_ms + length_ms / 4 + SECOND_MS};
    informer->watch_began = timing_now();
    informer->call = kube_client_send_upkeep(informer->client, KUBE_LANE_INFORMERS, &request,
                                             on_event, on_watch_end, informer);
}

static void proceed(KubeInformer *informer)
{
    (informer->version ? watch : list)(informer);
}

static void on_timer(evutil_socket_t none G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    proceed(context);
}

static char *query_of(const KubeInformerSpec *spec)
{
    g_autofree char *query = kube_path("?labelSelector=%s&fieldSelector=%s",
                                       spec->label_selector ? spec->label_selector : "",
                                       spec->field_selector ? spec->field_selector : "");
    return g_strconcat("&", query + 1, NULL);
}

KubeInformer *kube_informer_create(KubeClient *client, const KubeInformerSpec *spec)
{
    KubeInformer *informer = g_new(KubeInformer, 1);
    *informer = (KubeInformer){
        .client = client,
        .census = kube_census_create(spec),
        .path = g_strdup(spec->path),
        .selectors = query_of(spec),
        .watch_s = spec->watch_s ? spec->watch_s : WATCH_S,
        .synced = spec->synced,
        .refused = spec->refused,
        .context = spec->context,
        .optional = spec->optional,
        .timer = evtimer_new(kube_client_loop(client), on_timer, informer),
    };
    proceed(informer);
    return informer;
}

void kube_informer_destroy(KubeInformer *informer)
{
    if (!informer)
        return;
    kube_call_cancel(informer->call);
    event_free(informer->timer);
    kube_census_destroy(informer->census);
    g_free(informer->path);
    g_free(informer->selectors);
    g_free(informer->version);
    g_free(informer->next_page);
    g_free(informer);
}

bool kube_informer_is_synced(const KubeInformer *informer)
{
    return informer->version || informer->absence;
}

int kube_informer_absence(const KubeInformer *informer)
{
    return informer->absence;
}
