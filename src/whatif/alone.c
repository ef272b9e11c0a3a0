/* Jobs start in order of priority and then of arrival. One that must wait holds back the later ones
 * from the pools that it could use. Nothing is preempted, and nothing fails. */
#include "whatif/alone.h"

#include "sim/agenda.h"
#include "whatif/machines.h"

/* The waiting jobs that could use the same pools. */
typedef struct {
    GBytes *pools; /* of PoolId, best first; NO_ID alone for jobs with no GPU */
    GTree *jobs;   /* the keys are their ids */
    bool is_stuck;
} Line;

/* One team's machines, and the jobs that use them. */
typedef struct {
    Outcome *outcome;
    const Study *study;
    const Trace *trace;
    PoolId pool_count;
    Machines *machines;
    Machines *empty; /* the same with nothing on them, to see what could ever fit */
    Agenda *agenda;
    GPtrArray *lines;
    GHashTable *places; /* by JobId: its Line while it waits, and its Lodging while it runs */
    double *held;       /* GPU-hours, by PoolId */
    Millis now;
} Site;

static int compare_turns(const void *left, const void *right, void *trace)
{
    JobId ids[] = {(JobId)GPOINTER_TO_SIZE(left), (JobId)GPOINTER_TO_SIZE(right)};
    const TraceJob *a = trace_job(trace, ids[0]);
    const TraceJob *b = trace_job(trace, ids[1]);
    const int64_t gaps[] = {(a->class == CLASS_OPPORTUNISTIC) - (b->class == CLASS_OPPORTUNISTIC),
                            (int64_t)b->priority - a->priority, a->submit - b->submit,
                            ids[0] - ids[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++)
        if (gaps[i])
            return gaps[i] < 0 ? -1 : 1;
    return 0;
}

static void add_if_possible(const Site *site, const TraceJob *job, PoolId pool, GByteArray *pools)
{
    Lodging *lodging = machines_lodge(site->empty, pool, &job->replicas);
    if (!lodging)
        return;
    machines_vacate(lodging);
    g_byte_array_append(pools, (const guint8 *)&pool, sizeof pool);
}

static GBytes *find_possible_pools(const Site *site, const TraceJob *job)
{
    GByteArray *pools = g_byte_array_new();
    if (job->models && !job->models->pools)
        return g_byte_array_free_to_bytes(pools);
    if (!job->replicas.each.gpu_milli)
        add_if_possible(site, job, NO_ID, pools);
    else if (job->models)
        for (guint i = 0; i < job->models->pools->len; i++)
            add_if_possible(site, job, g_array_index(job->models->pools, PoolId, i), pools);
    else
        for (PoolId pool = 0; pool < site->pool_count; pool++)
            add_if_possible(site, job, pool, pools);
    return g_byte_array_free_to_bytes(pools);
}

static Line *find_line(Site *site, GBytes *pools)
{
    for (guint i = 0; i < site->lines->len; i++)
        if (g_bytes_equal(((Line *)site->lines->pdata[i])->pools, pools))
            return site->lines->pdata[i];
    Line *line = g_new(Line, 1);
    *line = (Line){g_bytes_ref(pools), g_tree_new_with_data(compare_turns, (void *)site->trace)};
    g_ptr_array_add(site->lines, line);
    return line;
}

static void free_line(void *line)
{
    g_bytes_unref(((Line *)line)->pools);
    g_tree_unref(((Line *)line)->jobs);
    g_free(line);
}

static Appointment giving_up(const Site *site, JobId id)
{
    const TraceJob *job = trace_job(site->trace, id);
    return (Appointment){job->submit + job->max_wait, STEP_GIVE_UP, id};
}

static void arrive(Site *site, JobId id)
{
    g_autoptr(GBytes) pools = find_possible_pools(site, trace_job(site->trace, id));
    if (!g_bytes_get_size(pools)) {
        site->outcome->fates[id].kind = FATE_IMPOSSIBLE;
        return;
    }
    Line *line = find_line(site, pools);
    g_tree_insert(line->jobs, GSIZE_TO_POINTER(id), NULL);
    g_hash_table_insert(site->places, GSIZE_TO_POINTER(id), line);
    agenda_add(site->agenda, giving_up(site, id));
}

static void *take_place(Site *site, JobId id)
{
    void *place = NULL;
    g_hash_table_steal_extended(site->places, GSIZE_TO_POINTER(id), NULL, &place);
    return place;
}

static void leave_line(Site *site, JobId id)
{
    g_tree_remove(((Line *)take_place(site, id))->jobs, GSIZE_TO_POINTER(id));
    agenda_cancel(site->agenda, giving_up(site, id));
}

static bool start(Site *site, JobId id, PoolId pool)
{
    const TraceJob *job = trace_job(site->trace, id);
    Lodging *lodging = machines_lodge(site->machines, pool, &job->replicas);
    if (!lodging)
        return false;
    leave_line(site, id);
    g_hash_table_insert(site->places, GSIZE_TO_POINTER(id), lodging);
    /* The agenda takes nothing at NEVER, which an endless backlog of endless jobs could reach. */
    Stretch time = {site->now, MIN(site->now + MIN(job->duration, job->time_limit), NEVER - 1)};
    agenda_add(site->agenda, (Appointment){time.until, STEP_FINISH, id});
    if (time.until <= site->study->until)
        site->outcome->fates[id] = (Fate){FATE_FINISHED, time.until, site->now - job->submit};
    if (pool == NO_ID)
        return true;
    Tenure tenure = {id, pool, TIER_GUARANTEED, lodging_gpu_milli(lodging), time};
    outcome_add_tenure(site->outcome, site->study, tenure);
    site->held[pool] += gpu_hours_of(tenure.gpu_milli, stretch_overlap(time, site->study->period));
    return true;
}

static void *head_of(const Line *line)
{
    return g_tree_node_key(g_tree_node_first(line->jobs));
}

static Line *next_line(const Site *site)
{
    Line *next = NULL;
    for (guint i = 0; i < site->lines->len; i++) {
        Line *line = site->lines->pdata[i];
        if (!line->is_stuck && g_tree_nnodes(line->jobs) &&
            (!next || compare_turns(head_of(line), head_of(next), (void *)site->trace) < 0))
            next = line;
    }
    return next;
}

static void schedule(Site *site)
{
    g_autofree bool *is_held_back = g_new0(bool, site->pool_count + 1); /* by PoolId + 1 */
    for (guint i = 0; i < site->lines->len; i++)
        ((Line *)site->lines->pdata[i])->is_stuck = false;
    for (Line *line = next_line(site); line; line = next_line(site)) {
        size_t size = 0;
        const PoolId *pools = g_bytes_get_data(line->pools, &size);
        size_t count = size / sizeof(PoolId);
        JobId id = (JobId)GPOINTER_TO_SIZE(head_of(line));
        line->is_stuck = true;
        for (size_t i = 0; i < count && line->is_stuck; i++)
            line->is_stuck = is_held_back[pools[i] + 1] || !start(site, id, pools[i]);
        for (size_t i = 0; i < count && line->is_stuck; i++)
            is_held_back[pools[i] + 1] = true;
    }
}

/* It goes on past the end of the study, which tells which of the later jobs could never run. */
static void play(Site *site)
{
    for (Appointment next = agenda_take(site->agenda); next.time != NEVER;
         next = agenda_take(site->agenda)) {
        site->now = next.time;
        if (next.step == STEP_SCHEDULE) {
            schedule(site);
            continue;
        }
        if (next.step == STEP_ARRIVE) {
            arrive(site, next.subject);
        } else if (next.step == STEP_FINISH) {
            machines_vacate(take_place(site, next.subject));
        } else {
            leave_line(site, next.subject);
            if (site->now <= site->study->until)
                site->outcome->fates[next.subject].kind = FATE_FAILED;
        }
        agenda_add(site->agenda, (Appointment){site->now, STEP_SCHEDULE});
    }
}

static void open_site(Site *site, Engine *engine, TeamId team)
{
    const Scenario *scenario = &site->outcome->scenario;
    site->machines = machines_create(scenario, engine, team);
    if (!site->machines)
        return;
    site->trace = scenario->trace;
    site->pool_count = (PoolId)catalog_pool_count(scenario->catalog);
    site->empty = machines_create(scenario, engine, team);
    site->agenda = agenda_create();
    site->lines = g_ptr_array_new_with_free_func(free_line);
    site->places = g_hash_table_new(NULL, NULL);
    site->held = g_new0(double, site->pool_count);
}

static void close_site(Site *site, TeamId team)
{
    Hours *hours = outcome_hours(site->outcome, team);
    Stretch period = site->study->period;
    for (PoolId pool = 0; pool < site->pool_count; pool++) {
        double owned =
            gpu_hours_of(machines_gpus(site->machines, pool) * MILLI, period.until - period.from);
        hours->owned += owned;
        hours->charges += (owned - site->held[pool]) * site->outcome->rates[pool].idle;
    }
    g_free(site->held);
    g_hash_table_unref(site->places);
    g_ptr_array_unref(site->lines);
    agenda_destroy(site->agenda);
    machines_destroy(site->empty);
    machines_destroy(site->machines);
}

void alone_play(Outcome *outcome, const Study *study)
{
    const Scenario *scenario = &outcome->scenario;
    g_autoptr(Engine) engine = cluster_create_engine(scenario->cluster, scenario->catalog);
    /* A percentage is of the nodes that are there in the end, not of all that ever were. */
    const GArray *eras = cluster_eras(scenario->cluster);
    const Catalog *last = eras->len ? g_array_index(eras, Era, eras->len - 1).catalog : NULL;
    if (last)
        catalog_configure(last, engine);
    TeamId team_count = (TeamId)catalog_team_count(scenario->catalog);
    g_autofree Site *sites = g_new(Site, team_count);
    for (TeamId team = 0; team < team_count; team++) {
        sites[team] = (Site){outcome, study};
        open_site(&sites[team], engine, team);
    }
    for (JobId id = 0; id < trace_job_count(scenario->trace); id++) {
        const TraceJob *job = trace_job(scenario->trace, id);
        /* A group that owns nothing works on its department's machines. */
        TeamId home = job->team;
        while (home != NO_ID && !sites[home].machines)
            home = catalog_team(scenario->catalog, home)->parent;
        if (home == NO_ID)
            outcome->fates[id].kind = FATE_IMPOSSIBLE;
        else
            agenda_add(sites[home].agenda, (Appointment){job->submit, STEP_ARRIVE, id});
    }
    for (TeamId team = 0; team < team_count; team++) {
        if (sites[team].machines) {
            play(&sites[team]);
            close_site(&sites[team], team);
        }
    }
}
