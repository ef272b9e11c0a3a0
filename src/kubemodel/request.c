#include "kubemodel/request.h"

#include <string.h>

typedef struct {
    const json_t *pod;
    bool resize_refused;
    const char **malformed;
} Reading;

static void read_into(const Reading *reading, GArray **amounts, const json_t *map)
{
    const char *malformed = amounts_read(amounts, map);
    if (malformed)
        *reading->malformed = malformed;
}

/* A limit stands for a request that isn't given. */
static GArray *read_requests(const Reading *reading, const json_t *resources)
{
    GArray *amounts = NULL;
    read_into(reading, &amounts, field_at(resources, "limits"));
    read_into(reading, &amounts, field_at(resources, "requests"));
    return amounts;
}

/* While it is being resized, a container counts for the most that it has or is about to get. */
static GArray *container_request(const Reading *reading, const json_t *container,
                                 const char *statuses)
{
    GArray *request = read_requests(reading, field_at(container, "resources"));
    const json_t *status =
        field_find(reading->pod, statuses, "name", field_text(container, "name"));
    g_autoptr(GArray) held = NULL;
    g_autoptr(GArray) allocated = NULL;
    amounts_read(&held, field_at(status, "resources.requests"));
    amounts_read(&allocated, field_at(status, "allocatedResources"));
    amounts_raise(&held, allocated);
    EACH_ITEM(const Amount, each, held)
        if (reading->resize_refused || each->amount > amounts_get(request, each->resource))
            amounts_set(&request, each->resource, each->amount);
    return request;
}

bool request_is_sidecar(const json_t *container)
{
    return field_is(container, "restartPolicy", "Always");
}

/* Each init container runs beside the sidecars before it; the containers, beside them all. */
static GArray *containers_request(const Reading *reading)
{
    GArray *peak = NULL;
    g_autoptr(GArray) running = NULL;
    const json_t *inits = field_at(reading->pod, "spec.initContainers");
    for (size_t i = 0; i < json_array_size(inits); i++) {
        const json_t *init = json_array_get(inits, i);
        g_autoptr(GArray) request =
            container_request(reading, init, "status.initContainerStatuses");
        if (request_is_sidecar(init)) {
            amounts_add(&running, request);
        } else {
            amounts_add(&request, running);
            amounts_raise(&peak, request);
        }
    }
    const json_t *containers = field_at(reading->pod, "spec.containers");
    for (size_t i = 0; i < json_array_size(containers); i++) {
        g_autoptr(GArray) request =
            container_request(reading, json_array_get(containers, i), "status.containerStatuses");
        amounts_add(&running, request);
    }
    amounts_raise(&peak, running);
    return peak;
}

/* A pod-level request replaces the containers' sum. A pod-level limit alone does so only for huge
 * pages, or where no container asks for the resource. */
static void apply_pod_level(const Reading *reading, GArray **total)
{
    const json_t *resources = field_at(reading->pod, "spec.resources");
    g_autoptr(GArray) amounts = read_requests(reading, resources);
    EACH_ITEM(const Amount, each, amounts) {
        bool is_basic = strcmp(each->resource, "cpu") == 0 || strcmp(each->resource, "memory") == 0;
        bool is_request = json_object_get(field_at(resources, "requests"), each->resource) != NULL;
        if (g_str_has_prefix(each->resource, "hugepages-") ||
            (is_basic && (is_request || !amounts_get(*total, each->resource))))
            amounts_set(total, each->resource, each->amount);
    }
}

GArray *request_total(const json_t *pod, const char **malformed)
{
    const json_t *resize = field_find(pod, "status.conditions", "type", "PodResizePending");
    Reading reading = {
        pod,
        field_is(resize, "reason", "Infeasible") || field_is(pod, "status.resize", "Infeasible"),
        malformed,
    };
    GArray *total = containers_request(&reading);
    apply_pod_level(&reading, &total);
    g_autoptr(GArray) overhead = NULL;
    read_into(&reading, &overhead, field_at(pod, "spec.overhead"));
    amounts_add(&total, overhead);
    amounts_sort(total);
    return total;
}
