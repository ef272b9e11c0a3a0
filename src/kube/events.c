#include "kube/events.h"

#include <string.h>

#include "kube/marks.h"
#include "kubeapi/path.h"
#include "service/clock.h"

enum {
    LONGEST_NOTE_BYTES = 1024,
    MOST_BACKLOG = 20000,
    REPEAT_AFTER_MS = 60000,
};

struct Events {
    KubeClient *client;
    GHashTable *told_owners; /* the set of "NAMESPACE UID REASON" */
    Millis forget_at;
};

Events *events_create(KubeClient *client)
{
    Events *events = g_new(Events, 1);
    *events = (Events){client, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return events;
}

void events_destroy(Events *events)
{
    if (!events)
        return;
    g_hash_table_unref(events->told_owners);
    g_free(events);
}

static json_t *note_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const char *end = NULL;
    g_utf8_validate_len(valid, MIN(strlen(valid), LONGEST_NOTE_BYTES), &end);
    return json_stringn(valid, (size_t)(end - valid));
}

void events_tell(Events *events, const char *namespace, const PodOwner *object, Note note)
{
    if (kube_client_backlog(events->client) > MOST_BACKLOG)
        return;
    g_autofree char *unique = g_uuid_string_random();
    g_autoptr(json_t) event =
        json_pack("{ss ss s{ss+} so ss ss ss ss ss so s{ss* ss* ss ss* ss*}}", "apiVersion",
                  "events.k8s.io/v1", "kind", "Event", "metadata", "name", "gpuaas-", unique,
                  "eventTime", marks_time(clock_now(), true), "reportingController", SCHEDULER_NAME,
                  "reportingInstance", SCHEDULER_NAME, "action", "Scheduling", "type",
                  note.is_warning ? "Warning" : "Normal", "reason", note.reason, "note",
                  note_text(note.text), "regarding", "apiVersion", object->api_version, "kind",
                  object->kind, "namespace", namespace, "name", object->name, "uid", object->uid);
    g_autofree char *path = kube_path("/apis/events.k8s.io/v1/namespaces/%s/events", namespace);
    kube_client_send(events->client, &(KubeRequest){KUBE_POST, path, event, KUBE_FEEDBACK, true},
                     NULL, NULL, NULL);
}

void events_tell_pod(Events *events, const KubePod *pod, Note note)
{
    events_tell(events, pod->namespace, &(PodOwner){"v1", "Pod", pod->name, pod->uid}, note);
}

void events_tell_owner(Events *events, const KubePod *pod, Note note)
{
    if (!pod->owner.uid)
        return;
    if (events->forget_at <= clock_now()) {
        g_hash_table_remove_all(events->told_owners);
        events->forget_at = clock_now() + REPEAT_AFTER_MS;
    }
    char *key = g_strjoin(" ", pod->namespace, pod->owner.uid, note.reason, NULL);
    if (!g_hash_table_add(events->told_owners, key))
        return;
    g_autofree char *text = g_strdup_printf("pod %s: %s", pod->name, note.text);
    note.text = text;
    events_tell(events, pod->namespace, &pod->owner, note);
}
