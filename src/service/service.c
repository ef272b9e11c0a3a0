#include "service/service.h"

#include "ledger/borrowing.h"
#include "service/audit_jobs.h"
#include "service/audit_keeper.h"
#include "service/clock.h"
#include "service/estimates.h"
#include "service/log.h"
#include "service/meters.h"
#include "service/webhooks.h"

enum {
    /* The engine's timers are on the wall clock, which can be set. */
    LONGEST_SLEEP_MS = 60000,
    LAST_REPLIES_US = 200000,
    SAVES_PER_HALF_LIFE = 100,
};

typedef struct {
    void (*done)(void *context);
    void *context;
} Waiter;

struct Service {
    Ledger *ledger;
    AuditKeeper *keeper;
    Millis missed_since; /* when the last service stopped; 0 once this one has caught up */
    Millis borrowing_saved_at;
    Jobs jobs;
    Estimates *estimates;
    struct event *turn;
    GArray *observers; /* of ServiceObserver */
    GArray *waiters;   /* of Waiter */
    GTree *warnings;   /* by topic */
    json_t *(*reload)(void *context, GError **error);
    void *reload_context;
    Meters *meters;
    Webhooks *webhooks;
    GError *failure;
};

/* A timer, so that everything else that is ready joins the same turn. */
void service_ask_for_turn(Service *service)
{
    clock_set_timer(service->turn, 0);
}

static const ServiceObserver *observer_at(const Service *service, guint index)
{
    return &g_array_index(service->observers, ServiceObserver, index);
}

static void pass_on_event(void *context, const Record *record, const Event *event)
{
    Service *service = context;
    log_with_fields(json_pack("{ss ss* sI so so}", "event", event->kind, "reason", event->reason,
                              "job", (json_int_t)record->id, "team", json_text(record->team),
                              "user", json_text(record->user)),
                    event->message);
    for (guint i = 0; i < service->observers->len; i++) {
        const ServiceObserver *observer = observer_at(service, i);
        if (observer->on_event)
            observer->on_event(observer->context, record, event);
    }
}

static void pass_on_change(void *context, const Record *record)
{
    Service *service = context;
    for (guint i = 0; i < service->observers->len; i++) {
        const ServiceObserver *observer = observer_at(service, i);
        if (observer->on_change)
            observer->on_change(observer->context, record);
    }
}

static void pass_on_wait(const Service *service, JobId id)
{
    for (guint i = 0; i < service->observers->len; i++) {
        const ServiceObserver *observer = observer_at(service, i);
        if (observer->on_wait)
            observer->on_wait(observer->context, service_job(service, id));
    }
}

static bool gather_reports(const Service *service)
{
    bool is_complete = true;
    for (guint i = 0; i < service->observers->len; i++) {
        const ServiceObserver *observer = observer_at(service, i);
        is_complete &= !observer->before_turn || observer->before_turn(observer->context);
    }
    return is_complete;
}

static void finish_turn(const Service *service)
{
    for (guint i = 0; i < service->observers->len; i++) {
        const ServiceObserver *observer = observer_at(service, i);
        if (observer->after_turn)
            observer->after_turn(observer->context);
    }
}

static void decide(Service *service)
{
    Engine *engine = scheduler_engine(service->jobs.scheduler);
    Millis now = clock_now();
    Spending *spending = scheduler_spending(service->jobs.scheduler);
    spending_update(spending, now);
    Decisions decisions = engine_schedule(engine, now);
    for (size_t i = 0; i < decisions.count; i++) {
        transition_follow(&service->jobs, &decisions.items[i], now);
        if (decisions.items[i].kind == DECISION_WAIT)
            pass_on_wait(service, decisions.items[i].job);
    }
    Millis due = spending_update(spending, now);
    Millis news_due = spending_announce(spending, now);
    due = MIN(MIN(due, news_due), engine_next_timer(engine));
    Millis review_at = audit_keeper_review(service->keeper, now);
    due = MIN(due, review_at);
    clock_set_timer(service->turn, MIN(due, now + LONGEST_SLEEP_MS));
}

/* After a failed commit, memory is ahead of the ledger; only a restart makes them agree. */
static void commit(Service *service)
{
    RosterEffects effects = {pass_on_event, pass_on_change, service};
    if (!roster_commit(service->jobs.roster, &effects, &service->failure))
        event_base_loopexit(event_get_base(service->turn),
                            &(struct timeval){.tv_usec = LAST_REPLIES_US});
}

static void save_borrowing(Service *service)
{
    service->borrowing_saved_at = clock_now();
    g_autoptr(GArray) list = scheduler_list_borrowing(service->jobs.scheduler, clock_now());
    borrowing_save(service->ledger, list);
}

static void save_borrowing_if_due(Service *service)
{
    Millis pace =
        CLAMP(service_policy(service)->rules.half_life / SAVES_PER_HALF_LIFE, SECOND_MS, MINUTE_MS);
    if (ABS(clock_now() - service->borrowing_saved_at) >= pace)
        save_borrowing(service);
}

static void keep_books(Service *service)
{
    g_autoptr(GError) fault = NULL;
    if (audit_keeper_prune(service->keeper, clock_now(), &fault))
        service_set_warning(service, "audit", fault ? fault->message : NULL);
    save_borrowing_if_due(service);
    ledger_note_alive(service->ledger, clock_now());
}

/* What the last turn has left uncommitted is reported again after the restart. */
static void close_books(Service *service)
{
    ledger_abandon_turn(service->ledger);
    save_borrowing(service);
    audit_keeper_note_stop(service->keeper, clock_now());
    if (!service->missed_since)
        ledger_note_alive(service->ledger, clock_now());
    ledger_commit(service->ledger, NULL);
}

static void take_turn(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Service *service = context;
    if (!service->failure) {
        bool is_informed = gather_reports(service);
        if (is_informed) {
            decide(service);
            keep_books(service);
        }
        commit(service);
        if (is_informed)
            service->missed_since = 0;
    }
    if (!service->failure)
        finish_turn(service);
    g_autoptr(GArray) waiters = service->waiters;
    service->waiters = g_array_new(FALSE, FALSE, sizeof(Waiter));
    for (guint i = 0; i < waiters->len; i++) {
        const Waiter *waiter = &g_array_index(waiters, Waiter, i);
        waiter->done(waiter->context);
    }
}

static int compare_topics(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    return g_strcmp0(a, b);
}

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
        .turn = evtimer_new(loop, take_turn, service),
        .observers = g_array_new(FALSE, FALSE, sizeof(ServiceObserver)),
        .waiters = g_array_new(FALSE, FALSE, sizeof(Waiter)),
        .warnings = g_tree_new_full(compare_topics, NULL, g_free, g_free),
    };
    service->missed_since = ledger_last_alive(service->ledger);
    service->keeper = audit_keeper_create(service->ledger, service->jobs.scheduler, clock_now());
    scheduler_recall_borrowing(service->jobs.scheduler, borrowed, clock_now());
    engine_set_paused(scheduler_engine(service->jobs.scheduler), service_is_paused(service));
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
        close_books(service);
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

json_t *service_list_pods(const Service *service, JobId id)
{
    json_t *names = json_array();
    for (guint i = 0; i < service->observers->len; i++) {
        const ServiceObserver *observer = observer_at(service, i);
        if (observer->list_pods)
            observer->list_pods(observer->context, id, names);
    }
    return names;
}

void service_observe(Service *service, ServiceObserver observer)
{
    g_array_append_val(service->observers, observer);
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

void service_settle(Service *service, void (*done)(void *context), void *context)
{
    Waiter waiter = {done, context};
    g_array_append_val(service->waiters, waiter);
    service_ask_for_turn(service);
}

JobId service_submit(Service *service, Record *record, const char *launch, GError **error)
{
    record->submitted_at = record->queued_at = clock_now();
    if (record->replicas->len)
        record->started_at = record->submitted_at;
    if (!scheduler_check(service->jobs.scheduler, record, error)) {
        g_prefix_error(error, "the job could never run: ");
        audit_job_refusal(service->ledger, record, (*error)->message);
        service_ask_for_turn(service);
        record_destroy(record);
        return NO_ID;
    }
    transition_submit(&service->jobs, record, launch);
    transition_submit_extras(&service->jobs, record);
    service_ask_for_turn(service);
    return record->id;
}

JobId service_add(Service *service, Record *record)
{
    record->queued_at = clock_now();
    transition_submit(&service->jobs, record, NULL);
    service_ask_for_turn(service);
    return record->id;
}

void service_set_policy(Service *service, Policy *policy)
{
    scheduler_set_policy(service->jobs.scheduler, policy, clock_now());
    webhooks_adopt_policy(service->webhooks);
    audit_keeper_note_policy(service->keeper, clock_now());
    service_set_paused(service, service_is_paused(service));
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
    service_ask_for_turn(service);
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
    service_ask_for_turn(service);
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

void service_list_warnings(const Service *service, GPtrArray *warnings)
{
    for (GTreeNode *at = g_tree_node_first(service->warnings); at; at = g_tree_node_next(at))
        g_ptr_array_add(warnings, g_strdup(g_tree_node_value(at)));
}

const Jobs *service_jobs_to_change(Service *service)
{
    service_ask_for_turn(service);
    return &service->jobs;
}

static Record *job_to_change(Service *service, JobId id)
{
    Record *record = roster_find(service->jobs.roster, id);
    g_assert(record);
    service_ask_for_turn(service);
    return record;
}

void service_revise(Service *service, JobId id, Record *seen)
{
    transition_revise(&service->jobs, job_to_change(service, id), seen, clock_now());
}

void service_stop(Service *service, JobId id, Stop stop)
{
    transition_stop(&service->jobs, job_to_change(service, id), stop, clock_now());
}

void service_cancel(Service *service, JobId id, const char *why)
{
    transition_cancel(&service->jobs, job_to_change(service, id), why, clock_now());
}

void service_end_run(Service *service, JobId id, Ending ending)
{
    Record *record = job_to_change(service, id);
    ending.is_estimated = ending_is_unseen(ending);
    /* These come with the time at which they were noticed. Nobody is charged for our absence. */
    if (service->missed_since && (record->namespace || ending.outcome == OUTCOME_UNSTARTED)) {
        ending.at = service->missed_since;
        ending.is_estimated = true;
    }
    transition_end_run(&service->jobs, record, ending, clock_now());
}

void service_set_handle(Service *service, JobId id, const char *handle)
{
    roster_set_handle(service->jobs.roster, job_to_change(service, id), handle);
}

void service_note(Service *service, JobId id, const Event *event)
{
    Record *record = job_to_change(service, id);
    roster_change(service->jobs.roster, record, record->state, event);
}

void service_reclass(Service *service, JobId id)
{
    Record *record = job_to_change(service, id);
    scheduler_revise(service->jobs.scheduler, record, (Revision){.rank = true}, clock_now());
    roster_save(service->jobs.roster, record);
}

void service_set_paused(Service *service, bool paused)
{
    if (paused != service_is_paused(service)) {
        AuditRecord entry = {clock_now(), paused ? "preemption.paused" : "preemption.resumed",
                             .message = paused ? "preemption is paused" : "preemption is resumed"};
        log_line("%s", entry.message);
        audit_append(service->ledger, entry, NULL);
    }
    ledger_set_paused(service->ledger, paused);
    engine_set_paused(scheduler_engine(service->jobs.scheduler), paused);
    service_ask_for_turn(service);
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
