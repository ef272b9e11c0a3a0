/* A turn: gather reports, decide, commit, and only then act and answer. */
#include "ledger/borrowing.h"
#include "service/clock.h"
#include "service/log.h"
#include "service/service_state.h"
#include "service/usage_keeper.h"

enum {
    /* The engine's timers are on the wall clock, which can be set. */
    LONGEST_SLEEP_MS = 60000,
    LAST_REPLIES_US = 200000,
    SAVES_PER_HALF_LIFE = 100,
    REST_PER_ADDING_UP = 10,
};

typedef struct {
    void (*done)(void *context);
    void *context;
} Waiter;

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

/* Returns when there may be more to add up; but any turn will do for the next hour's. */
static Millis add_up_usage(Service *service, Millis now)
{
    int64_t began_us = g_get_monotonic_time();
    if (began_us >= service->adds_up_at_us) {
        if (!usage_keeper_add_up(service->ledger, service_policy(service)->timezone, now))
            return NEVER;
        int64_t ended_us = g_get_monotonic_time();
        service->adds_up_at_us = ended_us + (ended_us - began_us) * REST_PER_ADDING_UP;
    }
    return now + 1 + (service->adds_up_at_us - began_us) / 1000;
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
    Millis add_up_at = add_up_usage(service, now);
    due = MIN(due, MIN(review_at, add_up_at));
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

void service_close_books(Service *service)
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
        service_follow_clock(service);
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

void service_start_turns(Service *service, struct event_base *loop)
{
    service->turn = evtimer_new(loop, take_turn, service);
    service->observers = g_array_new(FALSE, FALSE, sizeof(ServiceObserver));
    service->waiters = g_array_new(FALSE, FALSE, sizeof(Waiter));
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

void service_settle(Service *service, void (*done)(void *context), void *context)
{
    Waiter waiter = {done, context};
    g_array_append_val(service->waiters, waiter);
    service_ask_for_turn(service);
}
