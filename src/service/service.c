#include "service/service.h"

#include "base/order.h"
#include "ledger/audit.h"
#include "ledger/borrowing.h"
#include "ledger/history.h"
#include "service/clock.h"
#include "service/log.h"
#include "service/service_state.h"

Service *service_create(struct event_base *loop, const char *ledger_path, Policy *policy,
                        Inventory *inventory, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_open(ledger_path, error);
    g_autoptr(GArray) borrowed = ledger ? borrowing_load(ledger, error) : NULL;
    Roster *roster = borrowed ? roster_load(ledger, error) : NULL;
    if (!roster) {
        policy_destroy(policy);
        inventory_destroy(inventory);
        return NULL;
    }
    Service *service = g_new(Service, 1);
    *service = (Service){
        .ledger = g_steal_pointer(&ledger),
        .borrowing_saved_at = clock_now(),
        .jobs = {roster, scheduler_create(policy, inventory, roster, clock_now())},
        .warnings = g_tree_new_full(name_compare, NULL, g_free, g_free),
    };
    service_start_turns(service, loop);
    service->latest_turn_at = service->missed_since = ledger_last_alive(service->ledger);
    service->keeper = audit_keeper_create(service->ledger, service->jobs.scheduler, clock_now());
    scheduler_recall_borrowing(service->jobs.scheduler, borrowed, clock_now());
    service->meters = meters_create(service);
    service->webhooks = webhooks_create(loop, service);
    service->estimates = estimates_create(service, loop, error);
    if (!service->estimates) {
        service_destroy(service);
        return NULL;
    }
    service_ask_for_turn(service);
    return service;
}

void service_destroy(Service *service)
{
    if (!service)
        return;
    webhooks_destroy(service->webhooks);
    meters_destroy(service->meters);
    estimates_destroy(service->estimates);
    event_free(service->turn);
    if (!service->failure)
        service_close_books(service);
    audit_keeper_destroy(service->keeper);
    ledger_close(service->ledger);
    scheduler_destroy(service->jobs.scheduler);
    roster_destroy(service->jobs.roster);
    g_array_unref(service->observers);
    g_array_unref(service->waiters);
    g_tree_destroy(service->warnings);
    g_clear_error(&service->failure);
    g_free(service);
}

const GError *service_failure(const Service *service)
{
    return service->failure;
}

bool service_check(const Service *service, GError **error)
{
    return !service->failure ||
           error_set(error, ERROR_FAILED, "cannot write the ledger: %s; fix that, and start again",
                     service->failure->message);
}

static void note_cluster_change(Service *service)
{
    estimates_note_change(service->estimates);
    service_ask_for_turn(service);
}

void service_set_policy(Service *service, Policy *policy)
{
    scheduler_set_policy(service->jobs.scheduler, policy, clock_now());
    webhooks_adopt_policy(service->webhooks);
    audit_keeper_note_policy(service->keeper, clock_now());
    note_cluster_change(service);
}

void service_refuse_policy(Service *service, const char *why)
{
    audit_append(service->ledger, (AuditRecord){clock_now(), "policy.refused", .message = why},
                 NULL);
    service_ask_for_turn(service);
}

void service_rearrange(Service *service)
{
    scheduler_rearrange(service->jobs.scheduler, clock_now());
    audit_keeper_expect_change(service->keeper, NULL);
    note_cluster_change(service);
}

void service_set_reloader(Service *service, json_t *(*reload)(void *context, GError **error),
                          void *context)
{
    service->reload = reload;
    service->reload_context = context;
}

json_t *service_reload(Service *service, GError **error)
{
    if (service->reload)
        return service->reload(service->reload_context, error);
    error_set(error, ERROR_INPUT,
              "this service follows its policy by itself; edit %s, and look at 'gpuaas status'",
              service_policy(service)->path ? service_policy(service)->path : "that");
    return NULL;
}

void service_set_nodes(Service *service, const GPtrArray *nodes)
{
    for (guint i = 0; i < nodes->len; i++)
        audit_keeper_expect_change(service->keeper, ((InventoryNode *)nodes->pdata[i])->name);
    scheduler_set_nodes(service->jobs.scheduler, nodes, clock_now());
    note_cluster_change(service);
}

void service_set_load(Service *service, NodeId node, Resources load)
{
    scheduler_set_load(service->jobs.scheduler, node, load);
    service_ask_for_turn(service);
}

void service_refilter(Service *service)
{
    const Inventory *inventory = scheduler_inventory(service->jobs.scheduler);
    engine_set_node_filter(scheduler_engine(service->jobs.scheduler), inventory->filter,
                           inventory->filter_context);
    service_ask_for_turn(service);
}

void service_set_warning(Service *service, const char *topic, const char *warning)
{
    if (warning && g_strcmp0(warning, g_tree_lookup(service->warnings, topic)) != 0)
        log_line("warning: %s", warning);
    if (warning)
        g_tree_replace(service->warnings, g_strdup(topic), g_strdup(warning));
    else
        g_tree_remove(service->warnings, topic);
}

const char *service_warning(const Service *service, const char *topic)
{
    return g_tree_lookup(service->warnings, topic);
}

void service_list_warnings(const Service *service, GPtrArray *warnings)
{
    for (GTreeNode *at = g_tree_node_first(service->warnings); at; at = g_tree_node_next(at))
        g_ptr_array_add(warnings, g_strdup(g_tree_node_value(at)));
}

void service_set_paused(Service *service, bool paused)
{
    if (paused != service_is_paused(service)) {
        AuditRecord entry = {clock_now(), paused ? "preemption.paused" : "preemption.resumed",
                             .message = paused ? "preemption is paused" : "preemption is resumed"};
        log_line("%s", entry.message);
        audit_append(service->ledger, entry, NULL);
        history_note(service->ledger, HISTORY_PAUSED, paused ? json_true() : json_null(),
                     &entry.at);
    }
    ledger_set_paused(service->ledger, paused);
    engine_set_paused(scheduler_engine(service->jobs.scheduler), paused);
    note_cluster_change(service);
}

bool service_is_paused(const Service *service)
{
    return ledger_is_paused(service->ledger);
}

const Record *service_job(const Service *service, JobId id)
{
    return roster_find(service->jobs.roster, id);
}

struct Meters *service_meters(const Service *service)
{
    return service->meters;
}

const struct Webhooks *service_webhooks(const Service *service)
{
    return service->webhooks;
}

const Roster *service_roster(const Service *service)
{
    return service->jobs.roster;
}

const Scheduler *service_scheduler(const Service *service)
{
    return service->jobs.scheduler;
}

const Policy *service_policy(const Service *service)
{
    return catalog_policy(scheduler_catalog(service->jobs.scheduler));
}

Estimates *service_estimates(const Service *service)
{
    return service->estimates;
}

Ledger *service_ledger(const Service *service)
{
    return service->ledger;
}
