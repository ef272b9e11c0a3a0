#include "kube/policy_source.h"

#include "input/file.h"
#include "kubeapi/informer.h"
#include "kubeapi/path.h"
#include "service/log.h"

#define POLICY_KEY "policy.yaml"
/* The chart's admission policy keeps it true. */
#define AUTHOR_ANNOTATION "gpuaas.io/changed-by"

enum {
    MOST_MIB = 16
};

struct PolicySource {
    PolicySourceSpec spec;
    char *name; /* for messages */
    struct event *poll;
    KubeInformer *informer;
    char *text; /* as last seen, good or bad */
    char *uid;  /* of the ConfigMap, while there is one */
    bool has_policy;
};

static void hand_over(PolicySource *source, Policy *policy, const char *author)
{
    source->has_policy = true;
    source->spec.on_policy(source->spec.context, policy, author);
}

static void fall_back(PolicySource *source)
{
    g_autofree char *spare =
        source->has_policy ? NULL : policy_source_read(source->spec.spare_path, NULL);
    Policy *policy = spare ? policy_parse(source->name, spare, NULL) : NULL;
    if (policy)
        hand_over(source, policy, NULL);
}

static void refuse(PolicySource *source, const char *cause)
{
    fall_back(source);
    g_autofree char *fault = g_strconcat(
        cause, source->has_policy ? " (the last good policy stays)" : " (nothing is scheduled yet)",
        NULL);
    source->spec.on_fault(source->spec.context, fault);
    if (source->uid)
        events_tell(source->spec.events, source->spec.namespace,
                    &(PodOwner){"v1", "ConfigMap", source->spec.config_map, source->uid},
                    (Note){true, "InvalidPolicy", fault});
}

static void keep_spare(const PolicySource *source)
{
    g_autoptr(GError) error = NULL;
    if (source->spec.config_map &&
        !g_file_set_contents(source->spec.spare_path, source->text, -1, &error))
        log_line("warning: cannot keep a copy of the policy: %s", error->message);
}

static void take_text(PolicySource *source, const char *text, const char *author)
{
    if (g_strcmp0(text, source->text) == 0)
        return;
    g_free(source->text);
    source->text = g_strdup(text);
    g_autoptr(GError) error = NULL;
    Policy *policy = policy_source_parse(source->name, text, &error);
    if (!policy) {
        refuse(source, error->message);
        return;
    }
    keep_spare(source);
    hand_over(source, policy, author);
}

static void take_nothing(PolicySource *source, const char *cause)
{
    /* A missing file is found again at each poll. */
    bool is_news = source->text || !source->poll;
    g_clear_pointer(&source->text, g_free);
    if (is_news)
        refuse(source, cause);
}

char *policy_source_read(const char *path, GError **error)
{
    return file_read_text(path, MOST_MIB, error);
}

/* By content, since a mounted ConfigMap and many editors replace the file. A pipe is read once. */
static void on_poll(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    PolicySource *source = context;
    const char *path = source->spec.path;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = policy_source_read(path, &error);
    if (text)
        take_text(source, text, NULL);
    else
        take_nothing(source, error->message);
}

static void on_changed(void *context, json_t *object)
{
    PolicySource *source = context;
    const json_t *metadata = json_object_get(object, "metadata");
    g_free(source->uid);
    source->uid = g_strdup(json_string_value(json_object_get(metadata, "uid")));
    const char *author = json_string_value(
        json_object_get(json_object_get(metadata, "annotations"), AUTHOR_ANNOTATION));
    const char *text =
        json_string_value(json_object_get(json_object_get(object, "data"), POLICY_KEY));
    g_autofree char *cause = g_strconcat(source->name, " has no key " POLICY_KEY, NULL);
    if (text)
        take_text(source, text, author);
    else
        take_nothing(source, cause);
}

static void on_synced(void *context)
{
    PolicySource *source = context;
    g_autofree char *cause = g_strconcat("there is no ", source->name, NULL);
    if (!source->uid)
        take_nothing(source, cause);
}

static void on_deleted(void *context, const KubeName *name G_GNUC_UNUSED,
                       json_t *last G_GNUC_UNUSED)
{
    PolicySource *source = context;
    g_clear_pointer(&source->uid, g_free);
    on_synced(source);
}

static void watch_config_map(PolicySource *source)
{
    const PolicySourceSpec *spec = &source->spec;
    source->name = g_strdup_printf("ConfigMap %s/%s", spec->namespace, spec->config_map);
    g_autofree char *path = kube_path("/api/v1/namespaces/%s/configmaps", spec->namespace);
    g_autofree char *selector = g_strconcat("metadata.name=", spec->config_map, NULL);
    KubeInformerSpec watch = {.path = path,
                              .field_selector = selector,
                              .changed = on_changed,
                              .deleted = on_deleted,
                              .synced = on_synced,
                              .context = source};
    source->informer = kube_informer_create(spec->client, &watch);
}

static void watch_file(PolicySource *source)
{
    source->name = g_strdup(source->spec.path);
    source->text = g_strdup(source->spec.text);
    source->has_policy = true;
    source->poll = event_new(source->spec.loop, -1, EV_PERSIST, on_poll, source);
    event_add(source->poll, &(struct timeval){.tv_sec = 1});
}

PolicySource *policy_source_create(const PolicySourceSpec *spec)
{
    PolicySource *source = g_new(PolicySource, 1);
    *source = (PolicySource){.spec = *spec};
    if (spec->config_map)
        watch_config_map(source);
    else
        watch_file(source);
    return source;
}

void policy_source_destroy(PolicySource *source)
{
    if (!source)
        return;
    g_clear_pointer(&source->poll, event_free);
    g_clear_pointer(&source->informer, kube_informer_destroy);
    g_free(source->name);
    g_free(source->text);
    g_free(source->uid);
    g_free(source);
}

Policy *policy_source_parse(const char *name, const char *text, GError **error)
{
    g_autoptr(Policy) policy = policy_parse(name, text, error);
    if (!policy || policy->each_user == NO_ID)
        return g_steal_pointer(&policy);
    file_fail(error, name, policy_team(policy, policy->each_user)->line,
              "each_user is for a server's Unix users; on a cluster, give namespaces to teams");
    return NULL;
}
