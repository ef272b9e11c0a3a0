#include "local/sessions.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "local/reservation.h"
#include "local/reservation_clearing.h"
#include "service/clock.h"

enum {
    FIRST_WARNING_MS = 15 * MINUTE_MS,
    LAST_WARNING_MS = 2 * MINUTE_MS,
    WARNED_PART = 4,              /* a short session is warned for its last quarter */
    LONGEST_SLEEP_MS = MINUTE_MS, /* as the wall clock can be set */
};

struct Sessions {
    struct event_base *loop;
    Service *service;
    Workers *workers;  /* of our own, so that a driver that hangs holds up nothing else */
    GHashTable *by_id; /* JobId -> Session, for those that have GPUs */
};

typedef struct {
    Sessions *sessions;
    JobId id;
    struct event *timer;
    Clearing *clearing;
} Session;

static void session_destroy(void *item)
{
    Session *session = item;
    event_free(session->timer);
    clearing_destroy(session->clearing);
    g_free(session);
}

static Millis end_of(const Record *record)
{
    return MIN(record->started_at + record->time_limit, NEVER);
}

/* An extension moves the moments, so that they come again. */
static Millis next_warning(const Record *record)
{
    Millis first = MIN(FIRST_WARNING_MS, record->time_limit / WARNED_PART);
    Millis last = first / 2 > LAST_WARNING_MS ? LAST_WARNING_MS : first;
    if (end_of(record) >= NEVER || record->warned_at >= end_of(record) - last)
        return NEVER;
    return end_of(record) - (record->warned_at < end_of(record) - first ? first : last);
}

static void warn(Service *service, Record *record, Millis now)
{
    Millis seconds = (end_of(record) - now + SECOND_MS - 1) / SECOND_MS;
    g_autofree char *message = g_strdup_printf(
        "job %" PRId64 ", a %s, ends in %s, and so does what runs in it. Save your work, or ask "
        "for more time: gpuaas extend %" PRId64 " --for 1h",
        record->id, record->reservation ? "reservation" : "shell",
        quantity_duration(seconds * SECOND_MS).text, record->id);
    record->warned_at = now;
    service_note(service, record->id, &(Event){now, "expiring", "time-limit", NO_ID, message});
}

static void set_timer(const Session *session, const Record *record)
{
    Millis due = MIN(next_warning(record), record->reservation ? end_of(record) : NEVER);
    clock_set_timer(session->timer, MIN(due, clock_now() + LONGEST_SLEEP_MS));
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    const Session *session = context;
    Service *service = session->sessions->service;
    Record *record = roster_find(service_roster(service), session->id);
    Millis now = clock_now();
    if (!record || record->state != STATE_RUNNING)
        return;
    if (now >= end_of(record)) {
        if (record->reservation)
            reservation_expire(service, record);
        return;
    }
    if (now >= next_warning(record))
        warn(service, record, now);
    set_timer(session, record);
}

static void on_change(void *context, const Record *record)
{
    Sessions *sessions = context;
    if (!record->interactive || !record_has_gpus(record)) {
        g_hash_table_remove(sessions->by_id, &record->id);
        return;
    }
    Session *session = g_hash_table_lookup(sessions->by_id, &record->id);
    if (!session) {
        session = g_new(Session, 1);
        *session = (Session){sessions, record->id, evtimer_new(sessions->loop, on_timer, session)};
        g_hash_table_insert(sessions->by_id, &session->id, session);
    }
    if (record->state == STATE_RUNNING)
        set_timer(session, record);
    else if (record->reservation && !session->clearing)
        session->clearing =
            clearing_create(sessions->loop, sessions->workers, sessions->service, record->id);
}

Sessions *sessions_create(struct event_base *loop, Service *service, GError **error)
{
    Workers *workers = workers_create(loop, error);
    if (!workers)
        return NULL;
    Sessions *sessions = g_new(Sessions, 1);
    *sessions =
        (Sessions){loop, service, workers,
                   g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, session_destroy)};
    service_observe(service, (ServiceObserver){.on_change = on_change, .context = sessions});
    return sessions;
}

void sessions_destroy(Sessions *sessions)
{
    if (!sessions)
        return;
    g_hash_table_unref(sessions->by_id);
    workers_destroy(sessions->workers);
    g_free(sessions);
}
