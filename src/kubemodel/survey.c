/* mirror_survey(): which of the filter's answers a forecast can rely on. */
#include "kubemodel/dra.h"

#include "kubemodel/taints.h"

NodeAccess mirror_survey(void *context, int32_t key, NodeId node)
{
    Mirror *mirror = context;
    const Constraint *constraint = constraints_find(mirror->constraints, key);
    if (!constraint || !mirror_filter(mirror, key, node, NULL))
        return ACCESS_NEVER;
    const PodNeeds *needs = constraint->pod->needs;
    const Host *host = mirror_host(mirror, node);
    bool depends = needs->others || needs->ports || needs->claims || needs->affinity ||
                   needs->anti_affinity || needs->spreads || needs->device_claims ||
                   (constraint->pod->gpus && stock_on(mirror->dra->stock, host->name)->len) ||
                   constraints_repelling(mirror->constraints)->len ||
                   host->residents->len >= host->node->most_pods ||
                   (!host->node->cordoned && host->node->ready &&
                    taints_untolerated(host->node->taints, needs->tolerations, false));
    return depends ? ACCESS_DEPENDS : ACCESS_ALWAYS;
}
