#include "kubemodel/budget.h"

#include "kubemodel/field.h"
#include "kubemodel/selector.h"

struct Budget {
    const char *namespace; /* interned */
    Selector *pods;
    bool allows_any;
    bool allows_unready;
};

Budget *budget_read(const json_t *object)
{
    int64_t desired = field_integer(object, "status.desiredHealthy", 0);
    bool is_met = desired > 0 && field_integer(object, "status.currentHealthy", 0) >= desired;
    bool is_current = field_integer(object, "status.observedGeneration", 0) >=
                      field_integer(object, "metadata.generation", 0);
    Budget budget = {
        field_intern(object, "metadata.namespace"),
        selector_read(field_at(object, "spec.selector")),
        is_current && field_integer(object, "status.disruptionsAllowed", 0) > 0,
        is_met || field_is(object, "spec.unhealthyPodEvictionPolicy", "AlwaysAllow"),
    };
    return g_memdup2(&budget, sizeof budget);
}

void budget_destroy(Budget *budget)
{
    if (!budget)
        return;
    intern_release(budget->namespace);
    selector_destroy(budget->pods);
    g_free(budget);
}

bool budget_covers(const Budget *budget, const KubePod *pod)
{
    return budget->namespace == pod->namespace && selector_matches(budget->pods, pod->labels);
}

bool budget_allows(const Budget *budget, const KubePod *pod)
{
    return budget->allows_any || (!pod->ready && budget->allows_unready);
}
