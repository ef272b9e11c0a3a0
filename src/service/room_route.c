#include "service/room_route.h"

#include "engine/standing.h"
#include "policy/terms.h"
#include "policy/words.h"
#include "service/clock.h"
#include "service/team_choice.h"
#include "service/why_rehearsal.h"

/* ---- Whose room ---- */

static void add_once(GPtrArray *names, const char *name)
{
    if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(name));
}

/* First comes the team that a job of theirs would get by default, if there is one. */
static GPtrArray *list_teams(const Scheduler *scheduler, const Caller *caller)
{
    const Catalog *catalog = scheduler_catalog(scheduler);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *usual = caller->rights ? NULL
                                            : team_choice_make(caller, catalog_policy(catalog),
                                                               caller->is_member, NULL, 0, NULL);
    add_once(names, usual);
    for (TeamId id = 0; id < (TeamId)catalog_team_count(catalog); id++) {
        const PolicyTeam *team = catalog_team(catalog, id);
        bool takes_jobs = access_team_is_declared(team) || !scheduler_has_policy(scheduler);
        if (takes_jobs && access_sees_team(caller, team->name))
            add_once(names, team->name);
    }
    return names;
}

/* ---- Trying ---- */

typedef struct {
    const Scheduler *scheduler;
    Record *job; /* only its size and model change */
    Millis now;
    Rehearsal *rehearsal;
    bool is_cut_short;
} Probe;

typedef struct {
    int64_t each_milli;
    int64_t replicas;
} Size;

static void use_new_copy(Probe *probe)
{
    g_clear_pointer(&probe->rehearsal, rehearsal_destroy);
    probe->rehearsal =
        rehearsal_create(probe->scheduler, probe->job->user, NEWCOMER_ID, probe->now);
}

/* TIER_BORROWED as `least` accepts either tier. */
static bool starts(Probe *probe, Size size, Tier least)
{
    probe->job->gpu_milli = size.replicas * size.each_milli;
    probe->job->range.least = probe->job->range.most = (int32_t)size.replicas;
    Engine *copy = rehearsal_start(probe->rehearsal, probe->job);
    if (rehearsal_was_cut_short(probe->rehearsal) && !probe->is_cut_short) {
        use_new_copy(probe);
        copy = rehearsal_start(probe->rehearsal, probe->job);
        probe->is_cut_short = rehearsal_was_cut_short(probe->rehearsal);
    }
    return copy && (least == TIER_BORROWED || engine_job(copy, NEWCOMER_ID).tier == least);
}

/* The largest multiple, up to `most`, of the size's GPUs or else its replicas that was seen to
 * start. That is usually `most` itself, so halving begins only once that has failed. */
static int64_t find_largest(Probe *probe, Size size, bool of_replicas, int64_t most, Tier least)
{
    int64_t best = 0;
    for (int64_t next = most; best < most; next = (best + most + 1) / 2) {
        Size tried = of_replicas ? (Size){size.each_milli, next} : (Size){next * MILLI, 1};
        if (starts(probe, tried, least))
            best = next;
        else
            most = next - 1;
    }
    return best;
}

/* As much of one node as possible, and then as many such replicas as possible. */
static json_t *largest_view(Probe *probe, Idleness idle, Tier least)
{
    Size size = {find_largest(probe, (Size){0}, false, idle.most_milli / MILLI, least) * MILLI, 1};
    if (!size.each_milli)
        return json_null();
    if (idle.milli / size.each_milli > 1)
        size.replicas =
            MAX(find_largest(probe, size, true, idle.milli / size.each_milli, least), 1);
    return json_pack("{so sI}", "gpus", json_milli(size.each_milli), "replicas",
                     (json_int_t)size.replicas);
}

/* Why even a job of one GPU would not start at once, where one is free. */
static char *explain_obstacle(Probe *probe)
{
    probe->job->gpu_milli = MILLI;
    probe->job->range.least = probe->job->range.most = 1;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Spec) spec = scheduler_spec(probe->scheduler, probe->job, &refusal);
    if (!spec)
        return g_strdup(refusal->message);
    use_new_copy(probe);
    Engine *copy = rehearsal_submit(probe->rehearsal, probe->job);
    Reason reason = copy ? engine_job(copy, NEWCOMER_ID).reason : reason_new(REASON_NONE);
    return reason.code ? scheduler_explain_to(probe->scheduler, probe->job, &reason, probe->now)
                       : NULL;
}

static json_t *model_view(Probe *probe, const char *model)
{
    const Catalog *catalog = scheduler_catalog(probe->scheduler);
    Engine *engine = scheduler_engine(probe->scheduler);
    TeamId team = catalog_find_team(catalog, probe->job->team, NULL);
    Idleness idle = {0};
    int64_t unused_milli = 0;
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++) {
        if (!g_str_equal(catalog_pool_model(catalog, pool), model))
            continue;
        Idleness part = engine_idleness(engine, pool);
        idle.milli += part.milli;
        idle.most_milli = MAX(idle.most_milli, part.most_milli);
        TeamStatus own = team == NO_ID ? (TeamStatus){0} : engine_team(engine, team, pool);
        unused_milli += MAX(own.owned_gpus * MILLI - own.guaranteed_milli, 0);
    }
    g_free(probe->job->models);
    probe->job->models = g_strdup(model);
    json_t *largest = largest_view(probe, idle, TIER_BORROWED);
    bool has_room = !json_is_null(largest);
    json_t *guaranteed =
        has_room && unused_milli ? largest_view(probe, idle, TIER_GUARANTEED) : json_null();
    g_autofree char *obstacle =
        !has_room && idle.most_milli >= MILLI ? explain_obstacle(probe) : NULL;
    return json_pack("{so so so so so so}", "model", json_text(model), "free",
                     json_milli(idle.milli), "unused_guarantee", json_milli(unused_milli),
                     "largest", largest, "largest_guaranteed", guaranteed, "obstacle",
                     json_text(obstacle));
}

static void add_models(json_t *view, const Call *call, const char *team, Terms terms)
{
    const Scheduler *scheduler = service_scheduler(call->service);
    const Catalog *catalog = scheduler_catalog(scheduler);
    Millis now = clock_now();
    g_autoptr(Scheduler) preview = scheduler_preview_for_team(scheduler, team, now);
    g_autoptr(Record) job = record_create();
    job->id = NO_ID;
    job->team = g_strdup(team);
    job->user = g_strdup(call->caller.user);
    job->class = terms.class;
    job->priority = terms.priority;
    job->time_limit = terms.time_limit;

    Probe probe = {preview ? preview : scheduler, job, now};
    use_new_copy(&probe);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++) {
        const char *model = catalog_pool_model(catalog, pool);
        if (catalog_pool_gpus(catalog, pool) && g_hash_table_add(seen, (char *)model))
            json_array_append_new(json_object_get(view, "models"), model_view(&probe, model));
    }
    json_object_set_new(view, "all_tried", json_boolean(!probe.is_cut_short));
    rehearsal_destroy(probe.rehearsal);
}

/* The team's default terms, in the class that is asked for. */
static bool choose_terms(const Call *call, const PolicyTeam *team, Terms *terms, GError **error)
{
    g_autofree char *class = http_parameter(call->request, "class");
    *terms = terms_default(team);
    if (!class ||
        (words_parse_class(class, &terms->class, error) && terms_check(team, *terms, error)))
        return true;
    g_prefix_error(error, "class: ");
    return false;
}

static void add_classes(json_t *view, const PolicyTeam *team, JobClass chosen)
{
    static const JobClass ALL[] = {CLASS_STANDARD, CLASS_PROTECTED, CLASS_OPPORTUNISTIC};
    json_object_set_new(view, "class", json_string(words_class(chosen)));
    for (size_t i = 0; i < G_N_ELEMENTS(ALL); i++)
        if (terms_allow_class(team, ALL[i]))
            json_array_append_new(json_object_get(view, "classes"),
                                  json_string(words_class(ALL[i])));
}

json_t *room_route_show(void *context G_GNUC_UNUSED, Call *call, GError **error)
{
    g_autoptr(GPtrArray) teams = list_teams(service_scheduler(call->service), &call->caller);
    g_autofree char *wanted = http_parameter(call->request, "team");
    if (access_is_in_doubt(&call->caller))
        return NULL;
    if (wanted && !g_ptr_array_find_with_equal_func(teams, wanted, g_str_equal, NULL)) {
        error_set(error, ERROR_DENIED, "team: '%.100s' is not one of the teams of %s", wanted,
                  call->caller.user);
        return NULL;
    }
    const char *team = wanted || !teams->len ? wanted : teams->pdata[0];
    const PolicyTeam *rules = team ? terms_team(service_policy(call->service), team) : NULL;
    Terms terms;
    if (!choose_terms(call, rules, &terms, error))
        return NULL;
    json_t *view = json_pack("{so s[] sn s[] s[] sb}", "team", json_text(team), "teams", "class",
                             "classes", "models", "all_tried", true);
    for (guint i = 0; i < teams->len; i++)
        json_array_append_new(json_object_get(view, "teams"), json_text(teams->pdata[i]));
    if (team) {
        add_classes(view, rules, terms.class);
        add_models(view, call, team, terms);
    }
    return view;
}
