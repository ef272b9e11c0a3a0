/* api_ledger LEDGER POLICY GPUS RECORDS WAITING: fills a new ledger, through the service's own
 * code, with the history of a busy server up to now and a queue. measure_api.py serves it. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "ledger/audit.h"
#include "ledger/spans.h"
#include "ledger/state.h"
#include "local/handle.h"
#include "local/hardware.h"
#include "local/launch.h"
#include "service/audit_keeper.h"
#include "service/clock.h"
#include "service/usage_keeper.h"

enum {
    USERS_PER_TEAM = 10,
    /* Its submission, start and end, both ends of its usage, and its checkpoints. */
    RECORDS_PER_JOB = 10,
    CHECKPOINTS = RECORDS_PER_JOB - 5,
    /* The past's jobs take turns on groups of so many GPUs, and one starts this often. */
    GROUP_GPUS = 4,
    START_EVERY_MS = 15000,
    JOBS_PER_COMMIT = 10000,
};

typedef struct {
    Ledger *ledger;
    const Policy *policy;
    const InventoryNode *node;
    GRand *dice;
} Site;

static int roll(const Site *site, guint sides)
{
    return g_rand_int_range(site->dice, 0, (int)sides);
}

static Record *invent_job(const Site *site, int gpus, Millis submitted_at)
{
    Record *job = record_create();
    job->team = g_strdup(policy_team(site->policy, roll(site, site->policy->teams->len))->name);
    job->user = g_strdup_printf("%s-user%d", job->team, roll(site, USERS_PER_TEAM));
    job->name = g_strdup_printf("train-%d", roll(site, 1000));
    /* With whole seconds, jobs that began together would stay in step for ever. */
    job->command = g_strdup_printf("sleep %d.%03d", 5 + roll(site, 55), roll(site, 1000));
    job->gpu_milli = gpus * MILLI;
    job->class = CLASS_STANDARD;
    job->retry = true;
    job->submitted_at = job->queued_at = submitted_at;
    return job;
}

static void tell(const Site *site, const Record *job, const char *kind, Millis at)
{
    g_autofree char *message =
        g_strdup_printf("job %" PRId64 " of team %s: %s", job->id, job->team, kind);
    AuditRecord entry = {at, kind, NULL, job->team, job->user, job->id, .message = message};
    audit_append(site->ledger, entry, NULL);
    if (g_str_has_prefix(kind, "job."))
        ledger_add_event(site->ledger, job->id,
                         &(Event){at, kind + strlen("job."), NULL, NO_ID, message});
}

/* It is saved once, as it ended, and its own records have no details: both to save time. */
static void add_past_job(const Site *site, guint group, Millis at, Millis longest)
{
    int gpus = 1 + roll(site, GROUP_GPUS);
    g_autoptr(Record) job = invent_job(site, gpus, at - roll(site, MINUTE_MS));
    record_add_replica(job, site->node->name);
    for (int i = 0; i < gpus; i++) {
        const InventoryGpu *gpu =
            &g_array_index(site->node->gpus, InventoryGpu, group * GROUP_GPUS + i);
        record_add_gpu(job, gpu->index, gpu->uuid, gpu->model);
    }
    job->tier = roll(site, 3) ? TIER_GUARANTEED : TIER_BORROWED;
    job->started_at = at;
    job->ended_at = at + longest - roll(site, longest / 2);
    job->state = STATE_SUCCEEDED;
    job->exit_status = 0;
    job->reason = g_strdup("exited");
    job->message = g_strdup("succeeded");
    ledger_add(site->ledger, job, NULL);
    tell(site, job, "job.submitted", job->submitted_at);
    tell(site, job, "job.started", at);
    job->state = STATE_RUNNING;
    spans_follow(site->ledger, job, at);
    for (int i = 1; i <= CHECKPOINTS; i++)
        tell(site, job, "checkpoint.reported", at + i * MINUTE_MS);
    spans_end(site->ledger, job->id, job->ended_at, false);
    tell(site, job, "job.ended", job->ended_at);
}

static void add_waiting_job(const Site *site, const Jobs *jobs)
{
    static const int SIZES[] = {1, 1, 1, 2, 2, 4, 8};
    static const Millis LIMITS[] = {NEVER, HOUR_MS, DAY_MS};
    Record *job = invent_job(site, SIZES[roll(site, G_N_ELEMENTS(SIZES))], clock_now());
    job->time_limit = LIMITS[roll(site, G_N_ELEMENTS(LIMITS))];
    const GArray *gpus = site->node->gpus;
    if (!roll(site, 3))
        job->models = g_strdup(g_array_index(gpus, InventoryGpu, roll(site, gpus->len)).model);
    job->handle = handle_to_text((Handle){.uid = getuid()}, NULL);
    g_auto(GStrv) command = g_strsplit(job->command, " ", -1);
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(gid_t));
    g_autofree char *launch = launch_to_text(&(Launch){
        command, (char *[]){"PATH=/usr/bin:/bin", NULL}, "/", 022, getuid(), getgid(), groups});
    transition_submit(jobs, job, launch);
}

G_NORETURN static void fail(const GError *error)
{
    fprintf(stderr, "api_ledger: %s\n", error->message);
    exit(1);
}

static void commit(Ledger *ledger)
{
    GError *error = NULL;
    if (!ledger_commit(ledger, &error))
        fail(error);
}

static void add_history(const Site *site, const Scheduler *scheduler, int64_t job_count)
{
    guint groups = site->node->gpus->len / GROUP_GPUS;
    Millis longest = (Millis)groups * START_EVERY_MS;
    Millis at = clock_now() - longest - job_count * START_EVERY_MS;
    AuditKeeper *keeper = audit_keeper_create(site->ledger, scheduler, at);
    audit_keeper_review(keeper, at);
    audit_keeper_destroy(keeper);
    for (int64_t i = 0; i < job_count; i++, at += START_EVERY_MS) {
        add_past_job(site, i % groups, at, longest);
        if (i % JOBS_PER_COMMIT == 0)
            commit(site->ledger);
    }
    /* As the service would have done hour by hour. */
    while (usage_keeper_add_up(site->ledger, site->policy->timezone, clock_now()))
        continue;
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        fputs("usage: api_ledger LEDGER POLICY GPUS RECORDS WAITING\n", stderr);
        return 2;
    }
    GError *error = NULL;
    g_autoptr(Ledger) ledger = ledger_open(argv[1], &error);
    Policy *policy = ledger ? policy_read(argv[2], &error) : NULL;
    g_autoptr(GArray) gpus = policy ? gpus_fake(argv[3], &error) : NULL;
    Roster *roster = gpus ? roster_load(ledger, &error) : NULL;
    if (!roster)
        fail(error);
    /* Only while filling: the service sets its own. */
    db_script(ledger->db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");

    InventoryNode *node = inventory_node_create(g_get_host_name());
    hardware_add_gpus(node, gpus);
    Inventory *inventory = inventory_create(true);
    inventory_put_node(inventory, node);
    g_autoptr(Scheduler) scheduler = scheduler_create(policy, inventory, roster, clock_now());
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    Site site = {ledger, policy, node, dice};
    add_history(&site, scheduler, g_ascii_strtoll(argv[4], NULL, 10) / RECORDS_PER_JOB);
    for (int64_t left = g_ascii_strtoll(argv[5], NULL, 10); left > 0; left--)
        add_waiting_job(&site, &(Jobs){roster, scheduler});
    commit(ledger);
    roster_destroy(roster);
    return 0;
}
