/* Whether a node has devices for a pod's claims, beside those of the pods that arrive with it. */
#include "kubemodel/dra.h"

#include "engine/trial.h"
#include "kubemodel/gpus.h"
#include "kubemodel/node_terms.h"

/* ---- Nodes that offer their GPUs both ways ----
 * A device plugin doesn't say which GPUs it has handed out, and doesn't know of claims. So such a
 * node has pods of only one of the two sorts at a time. */

bool devices_have_rival(const GArray *neighbours, const char *driver)
{
    EACH_ITEM(const Neighbour, neighbour, neighbours)
        if (driver_is_rival_of(driver, neighbour->pod->gpu_resource))
            return true;
    return false;
}

static bool is_claimed(const Question *question, const char *resource)
{
    g_autoptr(GArray) neighbours = question_neighbours(question);
    EACH_ITEM(const Neighbour, neighbour, neighbours)
        if (neighbour->pod->devices &&
            driver_is_rival_of(neighbour->pod->devices->driver, resource))
            return true;
    const GPtrArray *devices = stock_on(question->mirror->dra->stock, question->host->name);
    for (guint i = 0; i < devices->len; i++) {
        const char *id = ((const Device *)devices->pdata[i])->id;
        if (driver_is_rival_of(id, resource) && tenancy_availability(question, id) == DEVICE_TAKEN)
            return true;
    }
    return false;
}

static Objection check_one_way(const Question *question)
{
    const Dra *dra = question->mirror->dra;
    const KubePod *pod = question->constraint->pod;
    if (question->ever || !(g_hash_table_size(dra->claimants) || g_hash_table_size(dra->holders)))
        return NO_OBJECTION;
    if (pod->devices && pod->devices->driver) {
        g_autoptr(GArray) neighbours = question_neighbours(question);
        return devices_have_rival(neighbours, pod->devices->driver)
                   ? (Objection){CAUSE_GPUS_BY_PLUGIN}
                   : NO_OBJECTION;
    }
    return pod->gpus && is_claimed(question, pod->gpu_resource) ? (Objection){CAUSE_GPUS_BY_CLAIM}
                                                                : NO_OBJECTION;
}

/* ---- Claims ---- */

typedef struct {
    const Question *question;
    JobId job;
    GArray *applicants;
    GPtrArray *firsts; /* the keys of the shared claims that the job's other pods bring here */
} Company;

static void add_applicant(Company *company, const DeviceAsk *ask, int32_t gpu)
{
    const KubeGpus *group = gpus_at(company->question->host->node->gpus, gpu);
    Applicant applicant = {ask->specs, group && ask->gpus ? group->kind : NULL, ask->gpus};
    if (ask->specs->len)
        g_array_append_val(company->applicants, applicant);
}

static void add_arrival(void *context, const Arrival *arrival)
{
    Company *company = context;
    const Question *question = company->question;
    const Constraint *constraint =
        constraints_find(question->mirror->constraints, arrival->constraint);
    const DeviceAsk *ask = constraint ? constraint->pod->devices : NULL;
    if (!ask)
        return;
    add_applicant(company, ask, trial_first_gpu(question->trial, arrival->node, arrival->pool));
    EACH_ITEM(const Tie, tie, ask->ties)
        if (tie->kind == TIE_FIRST && arrival->job == company->job)
            g_ptr_array_add(company->firsts, (char *)tie->key);
}

static Objection check_ties(const Company *company)
{
    const Question *question = company->question;
    EACH_ITEM(const Tie, tie, question->constraint->pod->devices->ties) {
        const DeviceClaim *claim = mirror_find(question->mirror, KUBE_DEVICE_CLAIM, tie->key);
        if (tie->kind == TIE_PLACED &&
            (!claim || !node_terms_match(claim->nodes, question->host->node)))
            return (Objection){CAUSE_DEVICES_ELSEWHERE, tie->key};
        if (tie->kind == TIE_SECOND && !question->ever &&
            !g_ptr_array_find(company->firsts, tie->key, NULL))
            return (Objection){CAUSE_CLAIM_HAS_ELDER, tie->key};
    }
    return NO_OBJECTION;
}

/* With the pod's GPUs of the same kind as the one at this position. */
static bool has_devices(Company *company, int32_t gpu)
{
    guint others = company->applicants->len;
    add_applicant(company, company->question->constraint->pod->devices, gpu);
    g_autoptr(GArray) picks =
        tenancy_allocate(company->question, (const Applicant *)(void *)company->applicants->data,
                         company->applicants->len);
    g_array_set_size(company->applicants, others);
    return picks;
}

static bool has_any_devices(Company *company)
{
    const Question *question = company->question;
    const Trial *trial = question->trial;
    if (!question->constraint->pod->devices->gpus)
        return has_devices(company, NO_ID);
    if (trial)
        return has_devices(company, trial_first_gpu(trial, question->host->id, trial_pool(trial)));
    int64_t position = 0;
    EACH_ITEM(const KubeGpus, group, question->host->node->gpus) {
        if (group->kind && has_devices(company, (int32_t)position))
            return true;
        position += group->capacity;
    }
    return false;
}

Objection devices_check(const Question *question)
{
    grants_settle(question->mirror);
    const DeviceAsk *ask = question->constraint->pod->devices;
    Objection objection = check_one_way(question);
    if (objection.cause || !ask)
        return objection;
    if (ask->specs->len && !stock_on(question->mirror->dra->stock, question->host->name)->len)
        return (Objection){CAUSE_NO_GPUS, "devices for claims"};
    g_autoptr(GArray) applicants = g_array_new(false, false, sizeof(Applicant));
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    Company company = {question, question->trial ? trial_job(question->trial) : NO_ID, applicants,
                       firsts};
    if (question->trial)
        trial_each_arrival(question->trial, question->host->id, add_arrival, &company);
    objection = check_ties(&company);
    if (!objection.cause && ask->specs->len && !has_any_devices(&company))
        objection.cause = CAUSE_TOO_FEW_DEVICES;
    return objection;
}
