/* What each team is promised, on what terms, and who is in it. */
#include "policy/parents.h"
#include "policy/prose.h"
#include "policy/words.h"

/* "16 GPUs of H100 and 4 GPUs of A100" */
static char *describe_amounts(const GArray *amounts)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < amounts->len; i++) {
        const PolicyAmount *amount = &g_array_index(amounts, PolicyAmount, i);
        g_string_append(out, i ? " and " : "");
        if (amount->is_percentage)
            g_string_append_printf(out, "%s%s", words_amount(amount).text,
                                   amount->model ? "" : " of every model");
        else if (amount->shape.count)
            g_string_append_printf(out, "%d × %s", amount->shape.count,
                                   words_gpus(amount->shape.gpus * MILLI).text);
        else
            g_string_append(out, words_gpus(amount->gpu_milli).text);
        if (amount->model)
            g_string_append_printf(out, " of %s", amount->model);
    }
    return g_string_free(out, FALSE);
}

static void add_amounts(json_t *lines, const char *lead, const GArray *amounts)
{
    g_autofree char *text = describe_amounts(amounts);
    if (amounts->len)
        prose_add(lines, "%s %s", lead, text);
}

static void add_names(json_t *lines, const char *lead, GStrv names)
{
    g_autofree char *text = g_strjoinv(", ", names);
    if (*names)
        prose_add(lines, "%s: %s", lead, text);
}

static void add_promise(json_t *promises, const char *pool, const char *message)
{
    json_array_append_new(
        promises, json_pack("{so so}", "pool", json_text(pool), "message", json_text(message)));
}

static json_t *list_promises(const Catalog *catalog, Engine *engine, TeamId id)
{
    const PolicyTeam *team = catalog_team(catalog, id);
    PoolId pool_count = (PoolId)catalog_pool_count(catalog);
    json_t *promises = json_array();
    g_autofree char *guarantee = describe_amounts(team->guarantee);
    if (!engine && *guarantee)
        add_promise(promises, NULL, guarantee);
    for (PoolId pool = 0; engine && pool < pool_count; pool++) {
        if (!engine_team(engine, id, pool).promised_gpus)
            continue;
        g_autofree char *promise = words_promise(engine, id, pool);
        add_promise(promises, pool_count == 1 ? NULL : catalog_pool_name(catalog, pool), promise);
    }
    if (!json_array_size(promises))
        add_promise(promises, NULL,
                    id == catalog_policy(catalog)->each_user
                        ? "a team of their own, which may borrow"
                        : "no GPUs of its own; may borrow");
    return promises;
}

static void add_terms_of_jobs(json_t *lines, const PolicyTeam *team)
{
    add_names(lines, "classes", team->classes);
    if (team->default_class != CLASS_STANDARD)
        prose_add(lines, "jobs are %s by default", words_class(team->default_class));
    if (team->min_priority)
        prose_add(lines, "takes its members' jobs of priority %d or more", team->min_priority);
    if (team->max_priority < INT32_MAX)
        prose_add(lines, "priorities go up to %d", team->max_priority);
    if (team->default_time_limit < NEVER)
        prose_add(lines, "jobs run for %s by default",
                  quantity_duration(team->default_time_limit).text);
    if (team->max_time_limit < NEVER)
        prose_add(lines, "jobs run for at most %s", quantity_duration(team->max_time_limit).text);
}

static void add_own_idle(json_t *lines, const Policy *policy, const PolicyTeam *team)
{
    g_autofree char *own = prose_idle(&team->idle);
    g_autofree char *common = prose_idle(&policy->idle);
    if (!g_str_equal(own, common))
        prose_add(lines, "has its own rule for idle GPUs. %s", own);
}

static json_t *list_terms(const Catalog *catalog, TeamId id, bool is_parent)
{
    const PolicyTeam *team = catalog_team(catalog, id);
    json_t *lines = json_array();
    g_autofree char *guarantee = describe_amounts(team->guarantee);
    if (*guarantee && is_parent)
        prose_add(lines, "owns %s together with its children", guarantee);
    if (team->parent != NO_ID)
        prose_add(lines, "is part of %s", catalog_team(catalog, team->parent)->name);
    add_amounts(lines, "uses at most", team->limit);
    add_amounts(lines, "lends at most", team->lend_limit);
    add_amounts(lines, "lets each user have at most", team->user_limit);
    if (team->budget.gpu_hours_milli)
        prose_add(lines, "stops %s after %s GPU-hours a %s",
                  team->budget.stops_starting ? "starting jobs" : "borrowing",
                  quantity_milli(team->budget.gpu_hours_milli).text,
                  words_budget_period(&team->budget));
    prose_add(lines, "borrows with weight %s", quantity_milli(team->weight_milli).text);
    if (team->least_served_first)
        prose_add(lines, "serves the user who has had least first");
    add_terms_of_jobs(lines, team);
    add_own_idle(lines, catalog_policy(catalog), team);
    add_names(lines, "dedicated nodes", team->nodes);
    return lines;
}

static json_t *list_people(const PolicyTeam *team)
{
    json_t *lines = json_array();
    add_names(lines, "users", team->users);
    add_names(lines, "groups", team->groups);
    add_names(lines, "leads", team->leads);
    add_names(lines, "namespaces", team->namespaces);
    add_names(lines, "queues", team->queues);
    return lines;
}

json_t *prose_teams(const Catalog *catalog, Engine *engine)
{
    json_t *teams = json_array();
    g_autofree bool *is_parent = parents_find(catalog_policy(catalog));
    for (TeamId id = 0; id < (TeamId)catalog_team_count(catalog); id++) {
        const PolicyTeam *team = catalog_team(catalog, id);
        bool is_pattern = id == catalog_policy(catalog)->each_user;
        /* A service adds teams that the file doesn't have. */
        if (!is_pattern && (!team->line || team->is_personal))
            continue;
        json_array_append_new(
            teams, json_pack("{so so so so}", "name", json_text(is_pattern ? NULL : team->name),
                             "promises", list_promises(catalog, engine, id), "terms",
                             list_terms(catalog, id, is_parent[id]), "people", list_people(team)));
    }
    return teams;
}
