#include "kube/claim_lookup.h"

#include <string.h>

#include "kubeapi/path.h"
#include "kubemodel/field.h"

#define API "/apis/resource.k8s.io/v1"

enum {
    MOST_CLAIMS = 64
};

typedef struct {
    Reviews *lookups;
    ClaimVerdict *done;
    void *context;
    guint open; /* questions; one more while they are being asked */
    bool wants_gpus;
    char *doubt;
} Search;

typedef struct {
    Search *search;
    char *subject;
} Step;

static void close_one(Search *search)
{
    if (--search->open)
        return;
    search->done(search->context, search->wants_gpus, search->doubt);
    g_free(search->doubt);
    g_free(search);
}

/* Of a request or a class. The name of such a driver starts with "gpu.". */
static bool selects_gpu_driver(const json_t *selectors)
{
    for (size_t i = 0; i < json_array_size(selectors); i++) {
        const char *expression = field_text(json_array_get(selectors, i), "cel.expression");
        if (expression && (strstr(expression, "'gpu.") || strstr(expression, "\"gpu.")))
            return true;
    }
    return false;
}

/* Returns whether the request itself shows that it is for GPUs. */
static bool add_class(json_t *names, const json_t *request)
{
    const char *name = field_text(request, "deviceClassName");
    if (name)
        json_array_append_new(names, json_text(name));
    return selects_gpu_driver(field_at(request, "selectors"));
}

/* Of a claim or a template: true, or else the names of the device classes that decide. */
static json_t *digest_claim(KubeClient *client G_GNUC_UNUSED, json_t *object)
{
    const json_t *in_template = field_at(object, "spec.spec.devices.requests");
    const json_t *requests = in_template ? in_template : field_at(object, "spec.devices.requests");
    g_autoptr(json_t) names = json_array();
    bool is_for_gpus = false;
    for (size_t i = 0; i < json_array_size(requests); i++) {
        is_for_gpus |= add_class(names, field_at(json_array_get(requests, i), "exactly"));
        const json_t *choices = field_at(json_array_get(requests, i), "firstAvailable");
        for (size_t j = 0; j < json_array_size(choices); j++)
            is_for_gpus |= add_class(names, json_array_get(choices, j));
    }
    return is_for_gpus ? json_true() : g_steal_pointer(&names);
}

static json_t *digest_class(KubeClient *client G_GNUC_UNUSED, json_t *class)
{
    return json_boolean(selects_gpu_driver(field_at(class, "spec.selectors")));
}

static void on_finding(void *context, json_t *finding, const char *problem);

static void ask(Search *search, const char *path, const char *kind, const char *name,
                ReviewDigest *digest)
{
    Step *step = g_new(Step, 1);
    *step = (Step){search, g_strconcat(kind, " ", name, NULL)};
    search->open++;
    reviews_ask(search->lookups, path, NULL, digest, on_finding, step);
}

static void on_finding(void *context, json_t *finding, const char *problem)
{
    g_autofree Step *step = context;
    g_autofree char *subject = step->subject;
    Search *search = step->search;
    if (!finding && !search->doubt)
        search->doubt = problem ? g_strdup_printf("cannot read %s: %s", subject, problem)
                                : g_strdup_printf("there is no %s yet", subject);
    search->wants_gpus |= json_is_true(finding);
    for (size_t i = 0; i < json_array_size(finding); i++) {
        const char *class = json_string_value(json_array_get(finding, i));
        g_autofree char *path = kube_path(API "/deviceclasses/%s", class);
        ask(search, path, "DeviceClass", class, digest_class);
    }
    close_one(search);
}

void claim_lookup(Reviews *lookups, const char *namespace, const json_t *claims, ClaimVerdict *done,
                  void *context)
{
    Search *search = g_new(Search, 1);
    *search = (Search){lookups, done, context, .open = 1};
    for (size_t i = 0; i < MIN(json_array_size(claims), MOST_CLAIMS); i++) {
        const char *claim = field_text(json_array_get(claims, i), "resourceClaimName");
        const char *name =
            claim ? claim : field_text(json_array_get(claims, i), "resourceClaimTemplateName");
        if (!name)
            continue;
        g_autofree char *path =
            kube_path(API "/namespaces/%s/%s/%s", namespace,
                      claim ? "resourceclaims" : "resourceclaimtemplates", name);
        ask(search, path, claim ? "ResourceClaim" : "ResourceClaimTemplate", name, digest_claim);
    }
    close_one(search);
}
