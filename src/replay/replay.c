#include "replay/replay.h"

#include <inttypes.h>

#include "base/quantity.h"
#include "policy/terms.h"
#include "replay/eras.h"
#include "replay/fidelity.h"
#include "replay/hardware.h"
#include "replay/teams.h"

struct Replay {
    Recorded *recorded;
    const GPtrArray *moves;
    Policy *last_policy;
    GArray *wanted;
    Assumptions assumptions;
    json_t *fidelity;
};

void replay_destroy(Replay *replay)
{
    if (!replay)
        return;
    json_decref(replay->fidelity);
    g_clear_pointer(&replay->wanted, g_array_unref);
    policy_destroy(replay->last_policy);
    recorded_destroy(replay->recorded);
    g_free(replay);
}

Period replay_period(const Replay *replay)
{
    return replay->recorded->period;
}

Catalog *replay_catalog(Replay *replay, Policy *policy, GError **error)
{
    bool is_as_ran = !policy;
    policy = is_as_ran ? policy_copy(replay->last_policy) : policy;
    int64_t dropped =
        eras_add_arrangements(policy, replay->recorded, is_as_ran ? NULL : replay->moves);
    assumptions_raise(&replay->assumptions, ASSUMED_BOOKING_DROPPED, is_as_ran ? 0 : dropped);
    int64_t budgets = 0;
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++)
        budgets += policy_team(policy, id)->budget.gpu_hours_milli > 0;
    assumptions_raise(&replay->assumptions, ASSUMED_BUDGETS, budgets);
    g_autoptr(Catalog) catalog = catalog_create(policy);
    return !is_as_ran || eras_add_teams(catalog, replay->recorded, error)
               ? g_steal_pointer(&catalog)
               : NULL;
}

Cluster *replay_cluster(Replay *replay, Catalog *catalog)
{
    return hardware_rebuild(replay->recorded, catalog, &replay->assumptions);
}

static TeamId find_or_add_team(Catalog *catalog, const char *name)
{
    TeamId team = catalog_find_team(catalog, name, NULL);
    return team == NO_ID ? catalog_add_team(catalog, name) : team;
}

static TeamId find_new_team(const Replay *replay, Catalog *catalog, const RecordedJob *job,
                            Assumptions *counted, GError **error)
{
    const char *moved = teams_find_move(replay->moves, job);
    if (moved) {
        counted->counts[ASSUMED_TEAM_MOVED]++;
        TeamId team = catalog_find_team(catalog, moved, error);
        if (team == NO_ID)
            g_prefix_error(error, "--move: ");
        return team;
    }
    TeamId namesake = catalog_find_team(catalog, job->team, NULL);
    if (namesake != NO_ID && !catalog_team(catalog, namesake)->is_personal)
        return namesake;
    const char *derived = teams_derive(catalog_policy(catalog), job);
    /* A team that no policy had, such as that of pods which name none, stays as it was. */
    bool was_declared = !replay->last_policy->path ||
                        policy_find_team(replay->last_policy, job->team, NULL) != NO_ID;
    if (!derived && !was_declared && job->namespace)
        derived = job->team;
    if (derived) {
        counted->counts[ASSUMED_TEAM_DERIVED] += !g_str_equal(derived, job->team);
        return find_or_add_team(catalog, derived);
    }
    error_set(error, ERROR_INPUT,
              "%s has no team '%s', and does not list %s %s of job %" PRId64 " in exactly one; "
              "say where such jobs go, with --move %s=TEAM",
              catalog_policy(catalog)->path, job->team, job->namespace ? "namespace" : "user",
              job->namespace ? job->namespace : job->user, job->id, job->team);
    return NO_ID;
}

/* What names no terms gets its team's, as it would on being submitted. */
static void apply_terms(TraceJob *job, const RecordedJob *recorded, Trace *trace,
                        const Catalog *catalog)
{
    TraceJob asked = *job;
    asked.time_limit = recorded->time_limit;
    if (recorded->time_limit == NEVER)
        job->time_limit = asked.time_limit =
            terms_default(catalog_team(catalog, job->team)).time_limit;
    job->refusal = trace_find_refusal(trace, catalog, &asked);
}

static void add_job(Trace *trace, Catalog *catalog, const Wanted *wanted, TeamId team,
                    bool is_as_ran)
{
    const RecordedJob *recorded = wanted->recorded;
    const Policy *policy = catalog_policy(catalog);
    g_autofree char *name = g_strdup_printf("%" PRId64, recorded->id);
    TraceJob job = wanted->job;
    job.name = name;
    job.team = team;
    job.user = catalog_user(catalog, recorded->user);
    job.models = trace_find_models(trace, catalog, recorded->models ? recorded->models : "",
                                   recorded->gpu_memory_mib);
    int32_t level =
        recorded->topology ? policy_find_level(policy, recorded->topology, NULL) : NO_ID;
    if (level != NO_ID)
        job.topology =
            (Topology){recorded->needs_topology ? TOGETHER_REQUIRED : TOGETHER_PREFERRED, level};
    /* The service records these as protected only because it may not touch them. */
    if (recorded->is_unmanaged)
        job.class = terms_default(catalog_team(catalog, team)).class;
    if (!is_as_ran)
        apply_terms(&job, recorded, trace, catalog);
    job.grace = job.grace ? terms_grace(policy, job.grace) : 0;
    job.priority = policy->path ? job.priority : 0;
    trace_add_job(trace, job);
}

Trace *replay_trace(Replay *replay, Catalog *catalog, Cluster *cluster, bool is_as_ran,
                    GError **error)
{
    g_autoptr(Trace) trace = trace_create();
    Assumptions counted = {0};
    for (guint i = 0; i < replay->wanted->len; i++) {
        const Wanted *wanted = &g_array_index(replay->wanted, Wanted, i);
        TeamId team = is_as_ran ? find_or_add_team(catalog, wanted->recorded->team)
                                : find_new_team(replay, catalog, wanted->recorded, &counted, error);
        if (team == NO_ID)
            return NULL;
        add_job(trace, catalog, wanted, team, is_as_ran);
    }
    for (Assumption i = 0; i < ASSUMED_COUNT; i++)
        assumptions_raise(&replay->assumptions, i, counted.counts[i]);
    eras_add(cluster, catalog, replay->recorded, is_as_ran, is_as_ran ? NULL : replay->moves,
             &replay->assumptions);
    return g_steal_pointer(&trace);
}

static bool measure(Replay *replay, Millis tolerance, GError **error)
{
    g_autoptr(Catalog) catalog = replay_catalog(replay, NULL, error);
    if (!catalog)
        return false;
    g_autoptr(Cluster) cluster = replay_cluster(replay, catalog);
    g_autoptr(Trace) trace = replay_trace(replay, catalog, cluster, true, NULL);
    Period period = replay_period(replay);
    replay->fidelity = fidelity_measure(
        &(Scenario){catalog, cluster, trace}, replay->wanted, period,
        tolerance ? tolerance : fidelity_default_tolerance(period), &replay->assumptions);
    return true;
}

static void count_changes(Replay *replay)
{
    const Recorded *recorded = replay->recorded;
    int64_t *counts = replay->assumptions.counts;
    counts[ASSUMED_POLICY_CHANGES] = MAX(recorded->policies->len, 1) - 1;
    counts[ASSUMED_ARRANGEMENTS] = (int64_t)json_array_size(recorded->arrangements);
    for (guint i = 0; i < recorded->pauses->len; i++)
        counts[ASSUMED_PAUSES] +=
            json_is_true(g_array_index(recorded->pauses, RecordedValue, i).value);
}

Replay *replay_create(Recorded *recorded, const GPtrArray *moves, Millis tolerance, GError **error)
{
    g_autoptr(Replay) replay = g_new(Replay, 1);
    *replay = (Replay){recorded, moves};
    replay->last_policy =
        recorded_parse_policy(recorded_value_at(recorded->policies, NEVER), error);
    if (!replay->last_policy)
        return NULL;
    replay->wanted = demand_infer(recorded, &replay->assumptions);
    if (!replay->wanted->len) {
        GTimeZone *zone = replay->last_policy->timezone;
        error_set(error, ERROR_INPUT,
                  "no job ran or waited from %s to %s; choose another period, such as --period all",
                  quantity_moment(recorded->period.from, zone).text,
                  quantity_moment(recorded->period.until, zone).text);
        return NULL;
    }
    count_changes(replay);
    return teams_check_moves(moves, recorded, error) && measure(replay, tolerance, error)
               ? g_steal_pointer(&replay)
               : NULL;
}

json_t *replay_view(const Replay *replay)
{
    Period period = replay_period(replay);
    return json_pack("{so so so sI sO so}", "from", json_seconds(period.from), "until",
                     json_seconds(period.until), "timezone",
                     json_text(g_time_zone_get_identifier(replay->last_policy->timezone)), "jobs",
                     (json_int_t)replay->wanted->len, "fidelity", replay->fidelity, "assumptions",
                     assumptions_view(&replay->assumptions));
}
