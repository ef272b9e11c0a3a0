#include "kube/waiting.h"

#include <inttypes.h>

#include "policy/words.h"
#include "service/clock.h"

/* "no-idle-gpus" becomes "NoIdleGpus". */
static const char *camel_case(const char *code)
{
    g_autoptr(GString) reason = g_string_new(NULL);
    for (const char *at = code; *at; at++)
        if (*at != '-')
            g_string_append_c(reason, at == code || at[-1] == '-' ? g_ascii_toupper(*at) : *at);
    return g_intern_string(reason->str);
}

static bool lacks_hardware(ReasonCode cause)
{
    switch (cause) {
    case REASON_NO_SUCH_MODEL:
    case REASON_LARGER_THAN_NODE:
    case REASON_NO_NODE_FITS:
    case REASON_LARGER_THAN_POOL:
    case REASON_PLACE_NOT_AVAILABLE:
    case REASON_NO_IDLE_GPUS:
    case REASON_FRAGMENTED:
    case REASON_CPU_OR_MEMORY:
    case REASON_CONSTRAINTS:
    case REASON_LARGER_THAN_DOMAIN:
    case REASON_NODE_IN_USE:
    case REASON_NODE_TAKEN:
    case REASON_TOPOLOGY:
        return true;
    default:
        return false;
    }
}

static bool could_borrow_instead(const Record *record, ReasonCode cause)
{
    return record->class == CLASS_PROTECTED && cause >= REASON_NO_GPUS_ASKED &&
           cause <= REASON_PLACE_NOT_AVAILABLE;
}

static Waiting explain_latecomer(const Workload *workload, const Record *record)
{
    if (record->state == STATE_STOPPING)
        return (Waiting){
            .reason = camel_case("old-pods-stopping"),
            .text = g_strdup_printf(
                "it joins the queue once the old pods of job %" PRId64 " have stopped", record->id),
        };
    if (workload->is_elastic && workload->losses.broken_at >= NEVER)
        return (Waiting){
            .reason = camel_case("gang-is-full"),
            .text = g_strdup_printf("its gang, job %" PRId64
                                    ", has as many pods as gpuaas.io/gang-max allows",
                                    record->id),
        };
    return (Waiting){
        .reason = camel_case("gang-has-started"),
        .text = g_strdup_printf("its gang has started without it as job %" PRId64
                                ", so it waits for the gang's next start",
                                record->id),
    };
}

Waiting waiting_explain(const Workload *workload, const Service *service)
{
    const Record *record = workload_record(workload);
    if (record_has_gpus(record))
        return explain_latecomer(workload, record);
    const Scheduler *scheduler = service_scheduler(service);
    const char *code = NULL;
    g_autofree char *why = scheduler_explain_wait(scheduler, record->id, &code, clock_now());
    ReasonCode cause = scheduler_wait_cause(scheduler, record->id);
    const char *advice = could_borrow_instead(record, cause)
                             ? ". It is protected; to let it borrow GPUs, and be preempted, label "
                               "it gpuaas.io/class: standard"
                             : "";
    return (Waiting){
        .reason = camel_case(cause ? words_reason_code(cause) : code),
        .lacks_hardware = lacks_hardware(cause) || g_strcmp0(code, NO_SUCH_DEVICE) == 0,
        .cause = cause,
        .text = g_strdup_printf("job %" PRId64 " waits: %s%s", record->id, why, advice),
    };
}

void waiting_clear(Waiting *waiting)
{
    g_clear_pointer(&waiting->text, g_free);
}

char *waiting_message(const Waiting *waiting, const Member *member, Mirror *mirror)
{
    bool ever = waiting->cause == REASON_NO_NODE_FITS || waiting->cause == REASON_LARGER_THAN_POOL;
    bool now = waiting->cause == REASON_CONSTRAINTS || waiting->cause == REASON_PLACE_NOT_AVAILABLE;
    g_autofree char *excluded = member->constraint && (ever || now)
                                    ? mirror_explain(mirror, member->constraint, ever).text
                                    : NULL;
    return excluded ? g_strdup_printf("%s (%s)", waiting->text, excluded) : g_strdup(waiting->text);
}

const char *waiting_nominated_node(const Workload *workload, guint index, const Service *service)
{
    const Scheduler *scheduler = service_scheduler(service);
    Engine *engine = scheduler_engine(scheduler);
    if (index >= workload->chosen || !engine_has_job(engine, workload->job) ||
        !engine_job(engine, workload->job).has_place)
        return NULL;
    NodeId node = engine_job_replica(engine, workload->job, index).node;
    return inventory_node(scheduler_inventory(scheduler), node)->name;
}
