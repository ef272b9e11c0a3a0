/* What the files behind service.h share. */
#pragma once

#include "service/audit_keeper.h"
#include "service/estimates.h"
#include "service/meters.h"
#include "service/service.h"
#include "service/webhooks.h"

struct Service {
    Ledger *ledger;
    AuditKeeper *keeper;
    Millis missed_since; /* when the last service stopped; 0 once this one has caught up */
    Millis borrowing_saved_at;
    Millis latest_turn_at;
    int64_t adds_up_at_us; /* on the monotonic clock */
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

void service_start_turns(Service *service, struct event_base *loop);
/* The engine's time never goes back, so all that it plans would wait for the clock to catch up. */
void service_follow_clock(Service *service);
/* What the last turn has left uncommitted is reported again after the restart. */
void service_close_books(Service *service);
