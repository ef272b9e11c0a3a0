#include "kube/marks.h"

#include <inttypes.h>

#include "policy/words.h"

/* Says that the autoscalers' annotations are ours, and not the user's. */
#define MARK_PINNED "gpuaas.io/pinned"

static const Label PINS[] = {
    {"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"},
    {"karpenter.sh/do-not-disrupt", "true"},
};

static void want(json_t *changes, const Labels *present, const char *key, const char *value)
{
    if (g_strcmp0(labels_get(present, key), value) != 0)
        json_object_set_new(changes, key, json_text(value));
}

static void want_pins(json_t *changes, const Labels *present, bool is_pinned)
{
    for (size_t i = 0; !labels_get(present, MARK_PINNED) && i < G_N_ELEMENTS(PINS); i++)
        if (labels_get(present, PINS[i].key))
            return;
    want(changes, present, MARK_PINNED, is_pinned ? "true" : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(PINS); i++)
        want(changes, present, PINS[i].key, is_pinned ? PINS[i].value : NULL);
}

json_t *marks_annotations(const KubePod *pod, const Record *record)
{
    json_t *changes = json_object();
    g_autofree char *job = record ? g_strdup_printf("%" PRId64, record->id) : NULL;
    want(changes, pod->annotations, MARK_JOB, job);
    bool is_extra = record && record->core != NO_ID;
    g_autofree char *core = is_extra ? g_strdup_printf("%" PRId64, record->core) : NULL;
    want(changes, pod->annotations, MARK_CORE, core);
    want(changes, pod->annotations, MARK_TIER, record ? words_tier(record->tier) : NULL);
    want(changes, pod->annotations, MARK_NOTICE, NULL);
    want_pins(changes, pod->annotations, record && record->tier == TIER_GUARANTEED);
    return changes;
}

json_t *marks_labels(const KubePod *pod, const Record *record)
{
    json_t *changes = json_object();
    want(changes, pod->labels, MARK_TIER, record ? words_tier(record->tier) : NULL);
    return changes;
}

json_t *marks_metadata_patch(const KubePod *pod, const Record *record)
{
    g_autoptr(json_t) annotations = marks_annotations(pod, record);
    g_autoptr(json_t) labels = marks_labels(pod, record);
    if (!json_object_size(annotations) && !json_object_size(labels))
        return NULL;
    return json_pack("{s{ss sO sO}}", "metadata", "uid", pod->uid, "labels", labels, "annotations",
                     annotations);
}

json_t *marks_clearing_patch(const KubePod *pod, bool this_version)
{
    bool is_ours = pod->status_message && g_str_has_prefix(pod->status_message, MARK_MESSAGE);
    if (!is_ours && !pod->nominated_node)
        return NULL;
    json_t *status = is_ours ? json_pack("{sn sn}", "reason", "message") : json_object();
    json_object_set_new(status, "nominatedNodeName", json_null());
    /* Autoscalers would go on adding nodes for it. A binding replaces the condition by itself. */
    if (is_ours && !pod->node_name)
        json_object_set_new(status, "conditions",
                            json_pack("[{ss ss}]", "$patch", "delete", "type", "PodScheduled"));
    json_t *patch = marks_patch(pod, this_version);
    json_object_set_new(patch, "status", status);
    return patch;
}

bool marks_have_notice(const KubePod *pod)
{
    return labels_get(pod->annotations, MARK_NOTICE) != NULL;
}

bool marks_have_core(const KubePod *pod)
{
    return labels_get(pod->annotations, MARK_CORE) != NULL;
}

json_t *marks_patch(const KubePod *pod, bool this_version)
{
    return json_pack("{s{ss ss*}}", "metadata", "uid", pod->uid, "resourceVersion",
                     this_version ? pod->resource_version : NULL);
}

json_t *marks_time(Millis at, bool with_microseconds)
{
    g_autoptr(GDateTime) second = g_date_time_new_from_unix_utc(at / SECOND_MS);
    g_autofree char *text = g_date_time_format(second, "%Y-%m-%dT%H:%M:%S");
    if (with_microseconds)
        return json_sprintf("%s.%03d000Z", text, (int)(at % SECOND_MS));
    return json_sprintf("%sZ", text);
}
