/* Whether a pod may run on a node: each check in turn, cheapest first. A check returns at once for
 * a pod that doesn't ask for what it checks. */
#include "kubemodel/question.h"

#include "kubemodel/dra.h"
#include "kubemodel/node_terms.h"
#include "kubemodel/peers.h"
#include "kubemodel/taints.h"
#include "kubemodel/volumes.h"

static Objection check_gpu_resource(const Question *question)
{
    const KubePod *pod = question->constraint->pod;
    const char *resource = (pod->as_written ? pod->as_written : pod)->gpu_resource;
    EACH_ITEM(const KubeGpus, group, question->host->node->gpus)
        if (group->resource == resource && (question->ever || !group->plugin_is_down))
            return NO_OBJECTION;
    return resource ? (Objection){CAUSE_NO_GPUS, resource} : NO_OBJECTION;
}

static Objection check_node(const Question *question)
{
    const PodNeeds *needs = question->constraint->pod->needs;
    const KubeNode *node = question->host->node;
    if (!selector_matches(needs->node_selector, node->labels))
        return (Objection){CAUSE_NODE_SELECTOR};
    if (!node_terms_match(needs->node_affinity, node))
        return (Objection){CAUSE_NODE_AFFINITY};
    if (!question->ever && (node->cordoned || !node->ready))
        return (Objection){node->cordoned ? CAUSE_CORDON : CAUSE_NOT_READY};
    const char *taint = taints_untolerated(node->taints, needs->tolerations, question->ever);
    return taint ? (Objection){CAUSE_TAINT, taint} : NO_OBJECTION;
}

static Objection check_pod_count(const Question *question)
{
    const GPtrArray *residents = question->host->residents;
    int64_t room = question->host->node->most_pods - (int64_t)question_count_arrivals(question);
    if (!question->ever && room <= residents->len)
        room -= (int64_t)question_count_staying(question, residents, residents->len);
    return room > 0 ? NO_OBJECTION : (Objection){CAUSE_POD_COUNT};
}

static bool has_room_for(const Amount *wanted, const KubeNode *node, const GArray *neighbours)
{
    int64_t room = amounts_get(node->allocatable, wanted->resource) - wanted->amount;
    EACH_ITEM(const Neighbour, neighbour, neighbours)
        if (room >= 0)
            room -= amounts_get(neighbour->pod->needs->others, wanted->resource);
    return room >= 0;
}

static bool is_port_taken(const HostPort *wanted, const GArray *neighbours)
{
    EACH_ITEM(const Neighbour, neighbour, neighbours)
        EACH_ITEM(const HostPort, port, neighbour->pod->needs->ports)
            if (port->port == wanted->port && port->protocol == wanted->protocol &&
                (!port->address || !wanted->address || port->address == wanted->address))
                return true;
    return false;
}

static Objection check_resources_and_ports(const Question *question)
{
    const PodNeeds *needs = question->constraint->pod->needs;
    if (!needs->others && !needs->ports)
        return NO_OBJECTION;
    g_autoptr(GArray) neighbours = question_neighbours(question);
    EACH_ITEM(const Amount, wanted, needs->others)
        if (!has_room_for(wanted, question->host->node, neighbours))
            return (Objection){CAUSE_RESOURCE, wanted->resource};
    EACH_ITEM(const HostPort, wanted, needs->ports)
        if (is_port_taken(wanted, neighbours))
            return (Objection){CAUSE_PORT, .port = wanted->port};
    return NO_OBJECTION;
}

Objection question_answer(const Question *question)
{
    static Objection (*const checks[])(const Question *) = {
        check_gpu_resource, check_node,  check_pod_count, check_resources_and_ports,
        volumes_check,      peers_check, devices_check,
    };
    Objection objection = NO_OBJECTION;
    for (size_t i = 0; !objection.cause && i < G_N_ELEMENTS(checks); i++)
        objection = checks[i](question);
    return objection;
}

bool mirror_filter(void *mirror, int32_t constraint, NodeId node, const Trial *trial)
{
    Question question = {mirror, constraints_find(((Mirror *)mirror)->constraints, constraint),
                         mirror_host(mirror, node), trial, !trial};
    g_assert(question.constraint);
    return question.host->is_ours && !question_answer(&question).cause;
}
