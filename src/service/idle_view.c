#include "service/idle_view.h"

#include "service/clock.h"
#include "service/idle.h"

static json_t *utilisation_view(Utilisation utilisation)
{
    return clock_now() < utilisation.stale_at ? json_milli(utilisation.milli) : json_null();
}

static json_t *idleness_view(const Policy *policy, const Record *record)
{
    static const char *const STAGES[] = {
        [IDLE_UNNOTICED] = "counting", [IDLE_WARNED] = "warned", [IDLE_DEMOTED] = "demoted"};
    const IdleState *idleness = &record->idleness;
    if (idleness->stage == IDLE_UNNOTICED && !idleness->ms)
        return json_null();
    return json_pack("{ss so ss so}", "stage", STAGES[idleness->stage], "seconds",
                     json_milli(idleness->ms), "then",
                     idle_action_name(idle_rules_for(policy, record).then), "seconds_left",
                     json_seconds(idle_time_left(policy, record)));
}

void idle_view_add_job(json_t *view, const Service *service, const Record *record)
{
    const Record *live = service_job(service, record->id);
    json_object_set_new(view, "utilisation",
                        live ? utilisation_view(live->idleness.utilisation) : json_null());
    json_object_set_new(view, "idle",
                        live ? idleness_view(service_policy(service), live) : json_null());
}

void idle_view_add_gpu(json_t *view, const InventoryGpu *gpu)
{
    json_object_set_new(view, "utilisation",
                        gpu->uuid ? utilisation_view(gpu->utilisation) : json_null());
}

/* By team, in thousandths. */
static json_t *count_idle_gpus(const Service *service)
{
    json_t *totals = json_object();
    g_autoptr(GPtrArray) records = roster_list_placed(service_roster(service));
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        const Record *whole = service_job(service, record_whole_job(record));
        if (!whole || whole->idleness.stage == IDLE_UNNOTICED)
            continue;
        json_int_t so_far = json_integer_value(json_object_get(totals, record->team));
        json_object_set_new(totals, record->team, json_integer(so_far + record_held_milli(record)));
    }
    return totals;
}

void idle_view_add_status(json_t *status, const Service *service)
{
    size_t i;
    json_t *item;
    g_autoptr(json_t) totals = count_idle_gpus(service);
    json_array_foreach(json_object_get(status, "teams"), i, item) {
        const json_t *milli =
            json_object_get(totals, json_string_value(json_object_get(item, "name")));
        json_object_set_new(item, "idle_gpus", json_milli(json_integer_value(milli)));
    }
}
