#include "kubemodel/node.h"

#include "kubemodel/amounts.h"
#include "kubemodel/gpus.h"
#include "kubemodel/taints.h"

KubeNode *kube_node_read(const json_t *object)
{
    if (!field_text(object, "metadata.name"))
        return NULL;
    const json_t *ready = field_find(object, "status.conditions", "type", "Ready");
    KubeNode *node = g_new(KubeNode, 1);
    *node = (KubeNode){
        .name = field_intern(object, "metadata.name"),
        .uid = field_intern(object, "metadata.uid"),
        .labels = labels_read(field_at(object, "metadata.labels"), NULL),
        .cordoned = json_is_true(field_at(object, "spec.unschedulable")) ||
                    field_text(object, "metadata.deletionTimestamp"),
        /* Until it first reports, a taint keeps pods off a node. */
        .ready = !ready || field_is(ready, "status", "True"),
        .taints = taints_read(field_at(object, "spec.taints")),
    };
    g_autoptr(GArray) capacity = NULL;
    amounts_read(&capacity, field_at(object, "status.capacity"));
    amounts_read(&node->allocatable, field_at(object, "status.allocatable"));
    node->cpu_milli = amounts_get(node->allocatable, "cpu");
    node->memory_mib = amounts_get(node->allocatable, "memory") / BYTES_PER_MIB;
    node->most_pods = amounts_get(node->allocatable, "pods");
    node->plugin_gpus = gpus_describe(node->labels, capacity, node->allocatable);
    node->gpus = g_array_ref(node->plugin_gpus);
    return node;
}

void kube_node_destroy(KubeNode *node)
{
    if (!node)
        return;
    intern_release(node->name);
    intern_release(node->uid);
    labels_destroy(node->labels);
    list_destroy(node->plugin_gpus);
    list_destroy(node->gpus);
    list_destroy(node->allocatable);
    list_destroy(node->taints);
    g_free(node);
}

static bool same_gpus(const KubeGpus *a, const KubeGpus *b)
{
    return a->resource == b->resource && a->model == b->model && a->memory_mib == b->memory_mib &&
           a->capacity == b->capacity && a->allocatable == b->allocatable && a->kind == b->kind &&
           a->plugin_is_down == b->plugin_is_down;
}

bool kube_node_same_inventory(const KubeNode *a, const KubeNode *b)
{
    bool same = a->cordoned == b->cordoned && a->ready == b->ready &&
                a->cpu_milli == b->cpu_milli && a->memory_mib == b->memory_mib &&
                a->gpus->len == b->gpus->len;
    for (guint i = 0; same && i < a->gpus->len; i++)
        same =
            same_gpus(&g_array_index(a->gpus, KubeGpus, i), &g_array_index(b->gpus, KubeGpus, i));
    return same;
}
