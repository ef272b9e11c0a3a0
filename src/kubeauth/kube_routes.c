#include "kubeauth/kube_routes.h"

#include <inttypes.h>

#include "service/batch_changes.h"
#include "service/clock.h"
#include "service/description.h"
#include "service/routes.h"

bool kube_routes_refuse_command(GError **error)
{
    return error_set(error, ERROR_INPUT,
                     "on Kubernetes a job is a pod: give a Job, a Deployment or a pod "
                     "'schedulerName: gpuaas', and create it with 'kubectl apply'");
}

static bool refuse_command(void *context G_GNUC_UNUSED, Call *call G_GNUC_UNUSED, GError **error)
{
    return kube_routes_refuse_command(error);
}

static bool refuse_log(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) record = routes_find_job(call, error);
    return record &&
           error_set(error, ERROR_INPUT,
                     "on Kubernetes the output is the pod's: use 'kubectl logs --namespace %s POD'",
                     record->namespace ? record->namespace : "NAMESPACE");
}

static bool note_checkpoint(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(Record) record = routes_find_job(call, error);
    if (!record || !access_check(&call->caller, record, "report a checkpoint of", error))
        return false;
    const Record *live = service_job(call->service, record->id);
    if (!live || !record_has_gpus(live) ||
        !engine_has_job(scheduler_engine(service_scheduler(call->service)), live->id))
        return error_set(error, ERROR_INPUT,
                         "job %" PRId64 " isn't running; only a running job has work to save",
                         record->id);
    batch_checkpoint(call->service, live->id, clock_now(), call->caller.user);
    return true;
}

static json_t *list_routes(void *context G_GNUC_UNUSED, Call *call G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    return description_list_routes(KUBE_ROUTES);
}

const Route KUBE_ROUTES[] = {
    {"GET", "/api/v1", NULL, list_routes},
    {"POST", "/api/v1/jobs", refuse_command, routes_show_job},
    {"POST", "/api/v1/jobs/dry-run", refuse_command, routes_show_job},
    {"GET", "/api/v1/jobs/{id}/log", refuse_log, routes_show_job, "offset"},
    {"POST", "/api/v1/jobs/{id}/checkpoint", note_checkpoint, routes_show_job},
    {0},
};
