#include "engine/admit.h"

#include "engine/alone.h"
#include "engine/cells.h"
#include "engine/filter.h"
#include "engine/job.h"
#include "engine/room.h"
#include "engine/topology.h"
#include "engine/usage.h"

/* `bank` is NULL for a set with no GPU. */
static void fill_node(const Engine *engine, Packing *packing, size_t set, const Node *node,
                      const Bank *bank, int32_t domain)
{
    const PodSet *pods = job_set(packing->job, set);
    if (!topology_contains(node, packing->job->spec.topology.level, domain) ||
        !alone_suits(pods->each, node, bank, NULL) || !filter_ever_allows(engine, node, pods))
        return;
    int64_t gpus = bank ? bank->installed_gpus : 0;
    Room room;
    room_of_size(&room, (Resources){gpus * MILLI, node->size.cpu_milli, node->size.memory_mib});
    packing_fill(packing, set, &room);
}

/* Each set is judged as if it were alone: packing different ones together could miss a way. */
static Reason check_sets(const Engine *engine, const Job *job, const Pool *pool, int32_t domain)
{
    g_auto(Packing) packing = packing_create(job);
    for (size_t set = 0; set < job->spec.set_count; set++) {
        bool has_gpus = pool && job_set(job, set)->each.gpu_milli;
        for (size_t i = 0; has_gpus && packing.left[set] && i < pool->bank_count; i++)
            fill_node(engine, &packing, set, pool->banks[i].node, &pool->banks[i], domain);
        for (size_t i = 0; !has_gpus && packing.left[set] && i < engine->nodes->len; i++)
            if (job_accepts_node(engine, job, node_at(engine, i)))
                fill_node(engine, &packing, set, node_at(engine, i), NULL, domain);
        if (packing.left[set] == job_set(job, set)->count)
            return job_reason(job, REASON_NO_NODE_FITS, pool);
    }
    bool too_many_gpus = pool && job->gpu_milli > pool->gpus * MILLI;
    if (!packing.total_left && !too_many_gpus)
        return reason_new(REASON_NONE);
    Reason reason = job_reason(job, REASON_LARGER_THAN_POOL, pool);
    reason.wanted = (int64_t)job->replica_count;
    reason.available = (int64_t)(job->replica_count - MAX(packing.total_left, 1));
    return reason;
}

static Reason check_domains(const Engine *engine, const Job *job, const Pool *pool)
{
    Reason reason = job_reason(job, REASON_LARGER_THAN_DOMAIN, pool);
    reason.level = job->spec.topology.level;
    reason.wanted = (int64_t)job->replica_count;
    g_autoptr(GArray) domains = topology_list_domains(engine, job, pool);
    for (guint i = 0; i < domains->len; i++) {
        Reason there = check_sets(engine, job, pool, g_array_index(domains, Domain, i).id);
        if (!there.code)
            return there;
        reason.available = MAX(reason.available, there.available);
    }
    return reason;
}

static Reason check_hardware(const Engine *engine, const Job *job, const Pool *pool)
{
    if (pool && !pool->gpus)
        return job_reason(job, REASON_NO_SUCH_MODEL, pool);
    if (pool && !job_may_use(job, pool)) {
        Reason reason = job_reason(job, REASON_DEDICATED, pool);
        reason.team = pool->spec.dedicated_to;
        return reason;
    }
    if (pool && job_set(job, 0)->each.gpu_milli > pool->widest_gpus * MILLI) {
        Reason reason = job_reason(job, REASON_LARGER_THAN_NODE, pool);
        reason.wanted = job_set(job, 0)->each.gpu_milli;
        reason.available = pool->widest_gpus * MILLI;
        return reason;
    }
    Reason reason = check_sets(engine, job, pool, NO_ID);
    bool needs_domain = job->spec.topology.need == TOGETHER_REQUIRED && !job->spec.is_extra;
    return !reason.code && needs_domain ? check_domains(engine, job, pool) : reason;
}

static Reason check_policy(const Engine *engine, const Job *job, const Pool *pool)
{
    bool is_protected = job->spec.class == CLASS_PROTECTED;
    if (!pool)
        return job_reason(job, is_protected ? REASON_NO_GPUS_ASKED : REASON_NONE, NULL);
    Breach breach;
    if (usage_find_breach(engine, job, pool, WHEN_IDLE, &breach))
        return usage_breach_reason(job, &breach, WHEN_IDLE);

    const Account *account = account_of(job->team, pool);
    Reason reason = job_reason(job, REASON_ABOVE_LEND_LIMITS, pool);
    reason.available = pool->gpus * MILLI - usage_withheld_from(account, WHEN_IDLE);
    reason.limit = account->promised_gpus * MILLI;
    if (is_protected)
        reason.code = account->promised_gpus ? REASON_LARGER_THAN_OWNED : REASON_OWNS_NONE;
    bool could_run = is_protected ? cells_could_hold(engine, account->promised_cells, job)
                                  : job->gpu_milli <= reason.available;
    return could_run ? reason_new(REASON_NONE) : reason;
}

Reason admit_check_in(const Engine *engine, const Job *job, const Pool *pool)
{
    Reason reason = check_hardware(engine, job, pool);
    return reason.code ? reason : check_policy(engine, job, pool);
}

Reason admit_check(const Engine *engine, const Job *job)
{
    /* The codes are listed in the order of the checks, so the highest came nearest to passing. */
    Reason nearest = job_reason(job, REASON_NO_SUCH_MODEL, NULL);
    for (size_t i = 0; i < job_pool_count(engine, job); i++) {
        Reason reason = admit_check_in(engine, job, job_pool(engine, job, i));
        if (!reason.code)
            return reason_new(REASON_NONE);
        if (reason.code > nearest.code ||
            (reason.code == nearest.code && reason.available > nearest.available))
            nearest = reason;
    }
    return nearest;
}
