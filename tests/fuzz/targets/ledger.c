/* The text and JSON in a ledger's rows. Each line of the input is "TABLE.COLUMN KEY=VALUE TEXT",
 * and puts that text in the rows of a sample ledger that have that value. The ledger is then
 * replayed, and a service starts on it, recalls its pods' jobs, and answers for them. */
#include <sqlite3.h>
#include <stdio.h>

#include "fuzz/fake_listener.h"
#include "fuzz/fuzz.h"
#include "fuzz/sample_service.h"
#include "kube/handle.h"
#include "ledger/past.h"
#include "replay/replay.h"
#include "service/api.h"
#include "service/notice.h"

enum {
    MOST_RECORDS = 100
};

static const char *const QUESTIONS[] = {
    "GET /api/v1/jobs/1",   "GET /api/v1/jobs/2/why",
    "GET /api/v1/status",   "GET /api/v1/jobs/search?q=train&state=succeeded,running",
    "GET /api/v1/events",   "GET /api/v1/usage?period=all&by=team,user,model",
    "GET /api/v1/audit",    "GET /api/v1/audit/verify",
    "GET /api/v1/bookings", "GET /api/v1/drains",
};

static struct event_base *loop;
static char *sample;
static size_t sample_size;

static void make_sample(void)
{
    loop = event_base_new();
    g_autofree char *path = g_build_filename(fuzz_folder(), "sample.db", NULL);
    Service *service = sample_service_create(loop, path, NULL);
    sample_service_add_jobs(service, loop);
    service_destroy(service);
    g_file_get_contents(path, &sample, &sample_size, NULL);
    g_assert(sample);
}

static void change_rows(sqlite3 *db, const char *line)
{
    char table[32];
    char column[32];
    char key[32];
    char value[32];
    int length = 0;
    const char *type = NULL;
    if (sscanf(line, "%31[a-z_].%31[a-z_] %31[a-z_]=%31s%n", table, column, key, value, &length) !=
            4 ||
        sqlite3_table_column_metadata(db, NULL, table, column, &type, NULL, NULL, NULL, NULL) ||
        g_strcmp0(type, "TEXT") != 0)
        return;
    char *sql = sqlite3_mprintf("UPDATE \"%w\" SET \"%w\" = %Q WHERE \"%w\" = %Q", table, column,
                                line + length + (line[length] == ' '), key, value);
    sqlite3_exec(db, sql, NULL, NULL, NULL);
    sqlite3_free(sql);
}

static const char *write_ledger(const char *changes)
{
    fuzz_file("ledger.db-wal", "", 0);
    const char *path = fuzz_file("ledger.db", sample, sample_size);
    sqlite3 *db = NULL;
    sqlite3_open(path, &db);
    sqlite3_exec(db, "BEGIN", NULL, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(changes, "\n", -1);
    for (char **line = lines; *line; line++)
        change_rows(db, *line);
    sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
    sqlite3_close(db);
    return path;
}

static void try_replay(Ledger *ledger)
{
    GError *error = NULL;
    PastPage all = {past_earliest(ledger), ledger_last_alive(ledger) + 1};
    g_autoptr(json_t) page = past_read_page(ledger, all, &error);
    g_autoptr(Recorded) recorded = recorded_create();
    if (!fuzz_check(page && recorded_add_page(recorded, page, &error), &error))
        return;
    g_autoptr(Replay) replay = replay_create(g_steal_pointer(&recorded), NULL, 0, &error);
    if (fuzz_check(replay, &error))
        json_decref(replay_view(replay));
}

static void word_notice(G_GNUC_UNUSED void *context, const AuditRecord *record)
{
    if (!notice_topic(record))
        return;
    g_autoptr(json_t) plain = notice_json(record);
    g_autoptr(json_t) slack = notice_slack(record);
    g_assert(plain && slack);
}

static void identify(G_GNUC_UNUSED void *context, Call *call)
{
    call->caller = (Caller){g_strdup("root"), .admin = true, .service = call->service};
    api_resume(call);
}

static Api *ask_questions(Service *service)
{
    static const Route NO_ROUTES[] = {{0}};
    Api *api =
        api_create(loop, NO_SOCKET, NULL, &(ApiBackend){"fuzz", identify, .routes = NO_ROUTES});
    api_attach(api, service);
    for (size_t i = 0; i < G_N_ELEMENTS(QUESTIONS) && !service_failure(service); i++) {
        fake_listener_hand_over(fake_listener_make_request(QUESTIONS[i]));
        while (!fake_listener_status() && !service_failure(service))
            event_base_loop(loop, EVLOOP_ONCE);
    }
    return api;
}

void fuzz_target(const char *bytes, G_GNUC_UNUSED size_t size)
{
    if (!sample)
        make_sample();
    GError *error = NULL;
    Service *service = sample_service_create(loop, write_ledger(bytes), &error);
    if (!fuzz_check(service, &error))
        return;
    try_replay(service_ledger(service));
    audit_read(service_ledger(service), 0, MOST_RECORDS, word_notice, NULL, NULL);
    Api *api = ask_questions(service);
    g_autoptr(Mirror) mirror = mirror_create(NULL);
    Workloads *workloads = workloads_create(loop, service, mirror);
    handle_recall_all(workloads, service, mirror);
    workloads_destroy(workloads);
    api_destroy(api);
    service_destroy(service);
}
