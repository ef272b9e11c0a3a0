#include "service/dependencies.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "service/batch_changes.h"
#include "service/batch_hold.h"

enum {
    MOST_DEPENDENCIES = 1000
};

/* Both are sets of JobIds. */
struct Dependencies {
    Service *service;
    GHashTable *awaited;   /* by some blocked job, and not yet seen to end */
    GHashTable *succeeded; /* what one pass has already looked up */
};

static void *key_of(JobId id)
{
    return GSIZE_TO_POINTER(id);
}

static const char *describe_failure(const Record *ended)
{
    return ended->state == STATE_CANCELLED ? "was cancelled" : "has failed";
}

/* ---- Reading ---- */

static void insert_once(GArray *ascending, JobId id)
{
    guint at = ascending->len;
    while (at > 0 && g_array_index(ascending, JobId, at - 1) > id)
        at--;
    if (at == 0 || g_array_index(ascending, JobId, at - 1) != id)
        g_array_insert_val(ascending, at, id);
}

static bool add_dependency(const char *word, const Caller *caller, Record *record, GError **error)
{
    JobId id = 0;
    if (!quantity_parse_integer(word, 0, UNLIMITED, &id, NULL))
        return error_set(error, ERROR_INPUT, "'%.40s' is not the id of a job", word);
    g_autoptr(Record) earlier = access_find_job(caller, service_ledger(caller->service), id, error);
    if (!earlier)
        return false;
    if (!g_str_equal(earlier->team, record->team))
        return error_set(error, ERROR_INPUT,
                         "job %" PRId64 " is of team %s, and a job of team %s can only follow its "
                         "own team's",
                         id, earlier->team, record->team);
    if (earlier->core != NO_ID)
        return error_set(error, ERROR_INPUT,
                         "%" PRId64 " is only an extra of job %" PRId64 "; give that", id,
                         earlier->core);
    if (record_has_ended(earlier) && earlier->state != STATE_SUCCEEDED && !record->batch.regardless)
        return error_set(error, ERROR_INPUT,
                         "job %" PRId64 " %s, so this one would never run; leave it out, or add "
                         "--regardless",
                         id, describe_failure(earlier));
    insert_once(record->batch.after, id);
    record->batch.is_blocked |= !record_has_ended(earlier);
    return true;
}

bool dependencies_read(const char *text, const Caller *caller, Record *record, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, ", \t\r\n", -1);
    record->batch.after = g_array_new(FALSE, FALSE, sizeof(JobId));
    int count = 0;
    for (char **word = words; *word; word++) {
        if (**word && ++count > MOST_DEPENDENCIES)
            return error_set(error, ERROR_INPUT, "a job can follow at most %d others",
                             MOST_DEPENDENCIES);
        if (**word && !add_dependency(*word, caller, record, error))
            return false;
    }
    /* As when the command that was to print the id has failed. */
    return count || error_set(error, ERROR_INPUT, "no job is named; give an id, or leave it out");
}

/* ---- Following ---- */

/* For a job that isn't live. Unless it has succeeded, its follower is cancelled. */
static bool check_success(Dependencies *dependencies, JobId id, JobId follower)
{
    if (g_hash_table_contains(dependencies->succeeded, key_of(id)))
        return true;
    g_autoptr(Record) ended = ledger_job(service_ledger(dependencies->service), id, NULL);
    if (ended && ended->state == STATE_SUCCEEDED)
        return g_hash_table_add(dependencies->succeeded, key_of(id));
    g_autofree char *why = g_strdup_printf("because job %" PRId64 ", which it was to follow, %s",
                                           id, ended ? describe_failure(ended) : "is not known");
    service_cancel(dependencies->service, follower, why);
    return false;
}

static void settle(Dependencies *dependencies, Record *record)
{
    Service *service = dependencies->service;
    bool waits = false;
    for (guint i = 0; i < record->batch.after->len; i++) {
        JobId id = g_array_index(record->batch.after, JobId, i);
        if (service_job(service, id)) {
            g_hash_table_add(dependencies->awaited, key_of(id));
            waits = true;
        } else if (!record->batch.regardless && !check_success(dependencies, id, record->id)) {
            return;
        }
    }
    if (waits)
        batch_hold_refresh(service_roster(service), record);
    else
        batch_unblock(service, record->id);
}

/* Oldest first, so a failure runs down a whole chain in one pass. */
static void settle_all(Dependencies *dependencies)
{
    g_hash_table_remove_all(dependencies->awaited);
    g_autoptr(GPtrArray) records = roster_list(service_roster(dependencies->service));
    for (guint i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        if (record->batch.is_blocked && !record_has_ended(record))
            settle(dependencies, record);
    }
    g_hash_table_remove_all(dependencies->succeeded);
}

static gboolean has_ended(void *key, void *value G_GNUC_UNUSED, void *service)
{
    return !service_job(service, (JobId)GPOINTER_TO_SIZE(key));
}

static bool before_turn(void *context)
{
    Dependencies *dependencies = context;
    if (g_hash_table_find(dependencies->awaited, has_ended, dependencies->service))
        settle_all(dependencies);
    return true;
}

static void on_change(void *context, const Record *record)
{
    Dependencies *dependencies = context;
    if (!record->batch.is_blocked || record_has_ended(record))
        return;
    for (guint i = 0; i < record->batch.after->len; i++) {
        JobId id = g_array_index(record->batch.after, JobId, i);
        g_hash_table_add(dependencies->awaited, key_of(id));
        if (!service_job(dependencies->service, id))
            service_ask_for_turn(dependencies->service);
    }
}

Dependencies *dependencies_create(Service *service)
{
    Dependencies *dependencies = g_new(Dependencies, 1);
    *dependencies =
        (Dependencies){service, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    service_observe(service, (ServiceObserver){.on_change = on_change,
                                               .context = dependencies,
                                               .before_turn = before_turn});
    settle_all(dependencies);
    return dependencies;
}

void dependencies_destroy(Dependencies *dependencies)
{
    if (!dependencies)
        return;
    g_hash_table_unref(dependencies->awaited);
    g_hash_table_unref(dependencies->succeeded);
    g_free(dependencies);
}
