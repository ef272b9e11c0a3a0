/* The body of a request to the API: a job with its command, a priority, a booking or a drain. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "local/launch.h"
#include "service/calendar_request.h"
#include "service/submission.h"

#define NOW INT64_C(1896080400000)

/* For the jobs that a job may follow. Its loop never runs. */
static struct event_base *loop;
static Service *service;
static Catalog *catalog;

static void stop(void)
{
    service_destroy(service);
    event_base_free(loop);
}

static void start(void)
{
    loop = event_base_new();
    g_autofree char *ledger = g_build_filename(fuzz_folder(), "ledger.db", NULL);
    service = service_create(loop, ledger, fuzz_policy(), inventory_create(true), NULL);
    g_assert(service);
    atexit(stop);
    catalog = catalog_create(fuzz_policy());
    catalog_add_gpus(catalog, "h1", "H100", 81920, 8);
}

static bool is_member(const Caller *caller, const PolicyTeam *team)
{
    return g_strv_contains((const char *const *)team->users, caller->user);
}

static void try_job(const json_t *body)
{
    Caller caller = {"ana", (char *[]){NULL}, true, service, is_member};
    GError *error = NULL;
    g_autoptr(Record) record =
        submission_read(body, LAUNCH_FIELDS, &caller, catalog, is_member, &error);
    if (fuzz_check(record, &error))
        g_assert(record->team && record->gpu_milli >= 0 && record->time_limit > 0);

    g_autoptr(Record) waiting = record_create();
    waiting->team = g_strdup("speech");
    if (fuzz_check(submission_read_priority(body, catalog, waiting, &error), &error))
        g_assert_cmpint(waiting->priority, <=, 0);
}

/* What was accepted comes out of the ledger as it went in. */
static void try_command(const json_t *body)
{
    GError *error = NULL;
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(gid_t));
    g_autoptr(Launch) launch = launch_read(body, 1000, 1000, groups, &error);
    if (!fuzz_check(launch, &error))
        return;
    g_free(launch_command_line(launch));
    g_autofree char *stored = launch_to_text(launch);
    g_autoptr(Launch) again = launch_from_text(stored, &error);
    g_assert_no_error(error);
    g_assert_cmpstrv(again->command, launch->command);
    g_assert_cmpstrv(again->environment, launch->environment);
    g_assert_cmpstr(again->directory, ==, launch->directory);
}

void fuzz_target(const char *bytes, size_t size)
{
    if (!service)
        start();
    g_autoptr(json_t) body = json_loadb(bytes, size, 0, NULL);
    if (!json_is_object(body))
        return;
    try_job(body);
    try_command(body);
    for (CalendarVerb verb = CALENDAR_BOOK; verb <= CALENDAR_UNDRAIN; verb++) {
        GError *error = NULL;
        g_autoptr(GPtrArray) arrangements =
            calendar_request_read(body, verb, catalog_policy(catalog), NOW, &error);
        fuzz_check(arrangements, &error);
    }
}
