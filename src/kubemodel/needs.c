#include "kubemodel/needs.h"

#include <inttypes.h>

#include "kubemodel/node_terms.h"
#include "kubemodel/request.h"
#include "kubemodel/taints.h"

#define REQUIRED(affinity) "affinity." affinity ".requiredDuringSchedulingIgnoredDuringExecution"

/* Shared by the bound pods that need nothing, which are most of a cluster's. */
static const PodNeeds no_needs;

static void clear_port(void *item)
{
    HostPort *port = item;
    intern_release(port->protocol);
    intern_release(port->address);
}

static void add_ports(GArray **ports, const json_t *container)
{
    const json_t *array = field_at(container, "ports");
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *object = json_array_get(array, i);
        int64_t number = field_integer(object, "hostPort", 0);
        if (number <= 0 || number > G_MAXUINT16)
            continue;
        const char *protocol = field_text(object, "protocol");
        bool is_any = field_is(object, "hostIP", "0.0.0.0");
        HostPort port = {(int)number, intern(protocol ? protocol : "TCP"),
                         is_any ? NULL : field_intern(object, "hostIP")};
        LIST_ADD(*ports, port, clear_port);
    }
}

static GArray *read_ports(const json_t *spec)
{
    GArray *ports = NULL;
    size_t i;
    const json_t *container;
    json_array_foreach(field_at(spec, "initContainers"), i, container)
        if (request_is_sidecar(container))
            add_ports(&ports, container);
    json_array_foreach(field_at(spec, "containers"), i, container)
        add_ports(&ports, container);
    return ports;
}

static void clear_claim(void *item)
{
    ClaimUse *use = item;
    intern_release(use->key);
    intern_release(use->owner_uid);
}

static GArray *read_claims(const json_t *volumes, const KubePod *pod)
{
    GArray *claims = NULL;
    for (size_t i = 0; i < json_array_size(volumes); i++) {
        const json_t *volume = json_array_get(volumes, i);
        bool is_ephemeral = field_at(volume, "ephemeral") != NULL;
        const char *name =
            field_text(volume, is_ephemeral ? "name" : "persistentVolumeClaim.claimName");
        if (!name)
            continue;
        g_autofree char *key = is_ephemeral
                                   ? g_strdup_printf("%s/%s-%s", pod->namespace, pod->name, name)
                                   : g_strdup_printf("%s/%s", pod->namespace, name);
        ClaimUse use = {intern(key), is_ephemeral ? intern(pod->uid) : NULL};
        LIST_ADD(claims, use, clear_claim);
    }
    return claims;
}

static void clear_device_claim(void *item)
{
    DeviceClaimUse *use = item;
    intern_release(use->key);
    intern_release(use->template);
}

static bool has_device_claim(const GArray *uses, const char *key)
{
    EACH_ITEM(const DeviceClaimUse, use, uses)
        if (key && g_strcmp0(use->key, key) == 0)
            return true;
    return false;
}

/* The status names the claim that was made from a template, or says that none is needed. */
static GArray *read_device_claims(const json_t *object, const KubePod *pod)
{
    GArray *uses = NULL;
    size_t i;
    const json_t *entry;
    json_array_foreach(field_at(object, "spec.resourceClaims"), i, entry) {
        const json_t *status =
            field_find(object, "status.resourceClaimStatuses", "name", field_text(entry, "name"));
        const char *name = field_text(field_text(entry, "resourceClaimName") ? entry : status,
                                      "resourceClaimName");
        g_autofree char *key = name ? g_strconcat(pod->namespace, "/", name, NULL) : NULL;
        if ((status && !name) || has_device_claim(uses, key))
            continue;
        DeviceClaimUse use = {intern(key), field_intern(entry, "resourceClaimTemplateName")};
        LIST_ADD(uses, use, clear_device_claim);
    }
    return uses;
}

/* Serves for a Spread too, which starts with its term. */
static void clear_term(void *item)
{
    PodTerm *term = item;
    intern_release(term->topology_key);
    selector_destroy(term->pods);
    list_destroy(term->namespaces);
    selector_destroy(term->namespace_selector);
}

static PodTerm read_term(const json_t *object, const KubePod *pod)
{
    PodTerm term = {
        field_intern(object, "topologyKey"),
        selector_read(field_at(object, "labelSelector")),
        list_of_texts(field_at(object, "namespaces")),
        selector_read(field_at(object, "namespaceSelector")),
    };
    if (!term.namespaces && !term.namespace_selector)
        list_add_text(&term.namespaces, pod->namespace);
    return term;
}

static GArray *read_terms(const json_t *array, const KubePod *pod)
{
    GArray *terms = NULL;
    for (size_t i = 0; i < json_array_size(array); i++) {
        PodTerm term = read_term(json_array_get(array, i), pod);
        LIST_ADD(terms, term, clear_term);
    }
    return terms;
}

static GArray *read_spreads(const json_t *array, const KubePod *pod)
{
    GArray *spreads = NULL;
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *object = json_array_get(array, i);
        if (!field_is(object, "whenUnsatisfiable", "DoNotSchedule"))
            continue;
        int64_t max_skew = field_integer(object, "maxSkew", 1);
        Spread spread = {read_term(object, pod), CLAMP(max_skew, 1, G_MAXINT32),
                         field_integer(object, "minDomains", 1),
                         !field_is(object, "nodeAffinityPolicy", "Ignore"),
                         field_is(object, "nodeTaintsPolicy", "Honor")};
        g_autoptr(GArray) keys = list_of_texts(field_at(object, "matchLabelKeys"));
        EACH_ITEM(const char *, key, keys)
            if (spread.term.pods && labels_get(pod->labels, *key))
                selector_require_value(spread.term.pods, *key, labels_get(pod->labels, *key));
        LIST_ADD(spreads, spread, clear_term);
    }
    return spreads;
}

static const char *sign(const json_t *spec, const KubePod *pod, const PodNeeds *needs)
{
    static const char *const paths[] = {"nodeSelector", "affinity", "tolerations",
                                        "topologySpreadConstraints", NULL};
    g_autofree char *digest = field_digest(spec, paths);
    g_autoptr(GString) text = g_string_new(digest);
    g_string_append_printf(text, "\n%s\n%s", pod->namespace,
                           pod->gpu_resource ? pod->gpu_resource : "");
    EACH_ITEM(const Amount, other, needs->others)
        g_string_append_printf(text, "\nresource %s %" PRId64, other->resource, other->amount);
    EACH_ITEM(const HostPort, port, needs->ports)
        g_string_append_printf(text, "\nport %d %s %s", port->port, port->protocol,
                               port->address ? port->address : "");
    EACH_ITEM(const ClaimUse, use, needs->claims)
        g_string_append_printf(text, "\nclaim %s %s", use->key,
                               use->owner_uid ? use->owner_uid : "");
    return intern(text->str);
}

PodNeeds *needs_read(const json_t *object, const KubePod *pod, GArray *others)
{
    const json_t *spec = field_at(object, "spec");
    PodNeeds needs = {others, read_ports(spec), read_claims(field_at(spec, "volumes"), pod),
                      read_terms(field_at(spec, REQUIRED("podAntiAffinity")), pod),
                      read_device_claims(object, pod)};
    if (!pod->node_name) {
        needs.node_selector = selector_read_labels(field_at(spec, "nodeSelector"));
        needs.node_affinity = node_terms_read(field_at(spec, REQUIRED("nodeAffinity")));
        needs.tolerations = tolerations_read(field_at(spec, "tolerations"));
        needs.affinity = read_terms(field_at(spec, REQUIRED("podAffinity")), pod);
        needs.spreads = read_spreads(field_at(spec, "topologySpreadConstraints"), pod);
        needs.signature = sign(spec, pod, &needs);
    } else if (!needs.others && !needs.ports && !needs.claims && !needs.anti_affinity &&
               !needs.device_claims) {
        return (PodNeeds *)&no_needs;
    }
    return g_memdup2(&needs, sizeof needs);
}

void needs_destroy(PodNeeds *needs)
{
    if (!needs || needs == &no_needs)
        return;
    GArray *lists[] = {needs->others,        needs->ports,       needs->claims,
                       needs->anti_affinity, needs->tolerations, needs->node_affinity,
                       needs->affinity,      needs->spreads,     needs->device_claims};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        list_destroy(lists[i]);
    selector_destroy(needs->node_selector);
    intern_release(needs->signature);
    g_free(needs);
}

bool needs_select_node(const PodNeeds *needs, const KubeNode *node)
{
    return selector_matches(needs->node_selector, node->labels) &&
           node_terms_match(needs->node_affinity, node);
}
