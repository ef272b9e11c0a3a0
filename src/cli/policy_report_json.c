/* A policy as JSON, with its defaults filled in. */
#include "cli/policy_report.h"

#include "cli/command.h"
#include "policy/words.h"

static json_t *amounts_json(const GArray *amounts)
{
    json_t *list = json_array();
    for (guint i = 0; i < amounts->len; i++) {
        const PolicyAmount *amount = &g_array_index(amounts, PolicyAmount, i);
        QuantityText text = words_amount(amount);
        const char *shape = amount->shape.count ? text.text : NULL;
        json_array_append_new(list, json_pack("{ss? so ss*}", "model", amount->model,
                                              amount->is_percentage ? "percent" : "gpus",
                                              json_milli(amount->gpu_milli), "shape", shape));
    }
    return list;
}

static json_t *costs_json(const GArray *costs)
{
    json_t *object = json_object();
    for (guint i = 0; i < costs->len; i++) {
        const PolicyAmount *cost = &g_array_index(costs, PolicyAmount, i);
        json_object_set_new(object, cost->model, json_milli(cost->gpu_milli));
    }
    return object;
}

static json_t *span_json(Millis span)
{
    return span == NEVER ? json_null() : json_milli(span);
}

static json_t *names_json(GStrv names)
{
    json_t *list = json_array();
    for (; *names; names++)
        json_array_append_new(list, json_text(*names));
    return list;
}

static json_t *holdings_json(Engine *engine, TeamId team, PoolId pool)
{
    g_autoptr(GArray) holdings = engine_private_cluster(engine, team, pool);
    json_t *list = json_array();
    for (guint i = 0; i < holdings->len; i++) {
        Holding holding = g_array_index(holdings, Holding, i);
        json_array_append_new(
            list, json_pack("{si sb}", "gpus", holding.gpus, "whole", holding.whole_node));
    }
    return list;
}

static json_t *promises_json(const Catalog *catalog, Engine *engine, TeamId team)
{
    json_t *list = json_array();
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++) {
        json_int_t gpus = engine_team(engine, team, pool).promised_gpus;
        if (!gpus)
            continue;
        g_autofree char *message = words_promise(engine, team, pool);
        json_array_append_new(
            list, json_pack("{ss sI so ss}", "pool", catalog_pool_name(catalog, pool), "gpus", gpus,
                            "nodes", holdings_json(engine, team, pool), "message", message));
    }
    return list;
}

static json_t *budget_json(const PolicyBudget *budget)
{
    if (!budget->gpu_hours_milli)
        return json_null();
    return json_pack("{so ss ss}", "gpu_hours", json_milli(budget->gpu_hours_milli), "per",
                     words_budget_period(budget), "then", words_budget_effect(budget));
}

static json_t *idle_json(const IdleRules *rules)
{
    return json_pack("{so so so ss ss}", "after_s", span_json(rules->after), "below_percent",
                     json_milli(rules->below_milli), "warning_s", span_json(rules->warning), "then",
                     idle_action_name(rules->then), "protected",
                     rules->includes_protected ? "include" : "spare");
}

static json_t *team_json(const Catalog *catalog, Engine *engine, TeamId id)
{
    const PolicyTeam *team = catalog_team(catalog, id);
    const char *parent = team->parent == NO_ID ? NULL : catalog_team(catalog, team->parent)->name;
    json_t *object = json_pack("{ss ss?}", "name", team->name, "parent", parent);
    json_object_set_new(object, "guarantee", amounts_json(team->guarantee));
    json_object_set_new(object, "limit", amounts_json(team->limit));
    json_object_set_new(object, "lend_limit", amounts_json(team->lend_limit));
    json_object_set_new(object, "user_limit", amounts_json(team->user_limit));
    json_object_set_new(object, "budget", budget_json(&team->budget));
    json_object_set_new(object, "idle", idle_json(&team->idle));
    json_object_set_new(object, "weight", json_milli(team->weight_milli));
    json_object_set_new(object, "order",
                        json_string(team->least_served_first ? "least-served" : "submit-time"));
    json_object_set_new(object, "classes", names_json(team->classes));
    json_object_set_new(object, "default_class", json_string(words_class(team->default_class)));
    json_object_set_new(object, "service_class", json_string(words_class(team->service_class)));
    json_object_set_new(object, "min_priority",
                        team->min_priority ? json_integer(team->min_priority) : json_null());
    json_object_set_new(object, "max_priority",
                        team->max_priority < INT32_MAX ? json_integer(team->max_priority)
                                                       : json_null());
    json_object_set_new(object, "default_time_limit_s", span_json(team->default_time_limit));
    json_object_set_new(object, "max_time_limit_s", span_json(team->max_time_limit));
    json_object_set_new(object, "users", names_json(team->users));
    json_object_set_new(object, "groups", names_json(team->groups));
    json_object_set_new(object, "leads", names_json(team->leads));
    json_object_set_new(object, "namespaces", names_json(team->namespaces));
    json_object_set_new(object, "queues", names_json(team->queues));
    json_object_set_new(object, "nodes", names_json(team->nodes));
    if (engine)
        json_object_set_new(object, "promises", promises_json(catalog, engine, id));
    return object;
}

static json_t *pools_json(const Catalog *catalog, Engine *engine)
{
    json_t *list = json_array();
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(catalog); pool++) {
        PoolStatus status = engine_pool(engine, pool);
        json_array_append_new(list,
                              json_pack("{ss sI sI}", "name", catalog_pool_name(catalog, pool),
                                        "gpus", (json_int_t)status.gpus, "unowned_gpus",
                                        (json_int_t)(status.gpus - status.promised_gpus)));
    }
    return list;
}

static json_t *preemption_json(const Rules *rules)
{
    json_t *object = json_object();
    json_object_set_new(object, "grace_s", span_json(rules->grace));
    json_object_set_new(object, "max_grace_s", span_json(rules->max_grace));
    json_object_set_new(object, "min_runtime_s", span_json(rules->min_runtime));
    json_object_set_new(object, "rebalance_after_s", span_json(rules->rebalance_after));
    json_object_set_new(object, "max_loss_s", span_json(rules->max_loss));
    json_object_set_new(object, "stop_borrowing_after_s", span_json(rules->stop_borrowing_after));
    return object;
}

static json_t *priorities_json(const GArray *priorities)
{
    json_t *object = json_object();
    for (guint i = 0; i < priorities->len; i++) {
        const PolicyPriority *priority = &g_array_index(priorities, PolicyPriority, i);
        json_object_set_new(object, priority->name, json_integer(priority->value));
    }
    return object;
}

static json_t *named_pools_json(const GArray *pools)
{
    json_t *list = json_array();
    for (guint i = 0; i < pools->len; i++) {
        const PolicyPool *pool = &g_array_index(pools, PolicyPool, i);
        json_array_append_new(list, json_pack("{ss so so}", "name", pool->name, "models",
                                              names_json(pool->models), "nodes",
                                              names_json(pool->nodes)));
    }
    return list;
}

static json_t *drains_json(const GArray *drains)
{
    json_t *list = json_array();
    for (guint i = 0; i < drains->len; i++) {
        const PolicyDrain *drain = &g_array_index(drains, PolicyDrain, i);
        json_t *gpus = drain->gpus->len ? json_array() : json_null();
        for (guint j = 0; j < drain->gpus->len; j++)
            json_array_append_new(gpus, json_integer(g_array_index(drain->gpus, int32_t, j)));
        json_array_append_new(list, json_pack("{so so so so}", "nodes", names_json(drain->nodes),
                                              "gpus", gpus, "from", json_milli(drain->from),
                                              "until", span_json(drain->until)));
    }
    return list;
}

static json_t *bookings_json(const Policy *policy)
{
    json_t *list = json_array();
    for (guint i = 0; i < policy->bookings->len; i++) {
        const PolicyBooking *booking = &g_array_index(policy->bookings, PolicyBooking, i);
        json_array_append_new(
            list, json_pack("{ss sI ss? so so}", "team", policy_team(policy, booking->team)->name,
                            "gpus", (json_int_t)booking->gpus, "model", booking->model, "from",
                            json_milli(booking->from), "until", json_milli(booking->until)));
    }
    return list;
}

static json_t *topology_json(const Policy *policy)
{
    json_t *object = json_object();
    for (int32_t i = 0; i < (int32_t)policy->levels->len; i++)
        json_object_set_new(object, policy_level(policy, i)->name,
                            json_string(policy_level(policy, i)->label));
    return object;
}

void policy_report_json(const Catalog *catalog, Engine *engine)
{
    const Policy *policy = catalog_policy(catalog);
    json_t *teams = json_array();
    for (TeamId id = 0; id < (TeamId)catalog_team_count(catalog); id++)
        if (id != policy->each_user)
            json_array_append_new(teams, team_json(catalog, engine, id));
    json_t *each_user =
        policy->each_user == NO_ID ? NULL : team_json(catalog, engine, policy->each_user);
    g_autoptr(json_t) report = json_pack("{so so?}", "teams", teams, "each_user", each_user);
    if (engine)
        json_object_set_new(report, "pools", pools_json(catalog, engine));
    json_object_set_new(report, "named_pools", named_pools_json(policy->pools));
    json_object_set_new(report, "drains", drains_json(policy->drains));
    json_object_set_new(report, "bookings", bookings_json(policy));
    json_object_set_new(report, "topology", topology_json(policy));
    json_object_set_new(report, "timezone",
                        json_text(g_time_zone_get_identifier(policy->timezone)));
    json_object_set_new(report, "priorities", priorities_json(policy->priorities));
    json_object_set_new(report, "preemption", preemption_json(&policy->rules));
    json_object_set_new(report, "idle", idle_json(&policy->idle));
    json_object_set_new(report, "queueing",
                        json_pack("{so so}", "hold_after_s", span_json(policy->rules.hold_after),
                                  "keep_booked_free_s", span_json(policy->rules.keep_booked_free)));
    json_object_set_new(report, "fairness",
                        json_pack("{so so}", "half_life_s", span_json(policy->rules.half_life),
                                  "costs", costs_json(policy->costs)));
    command_print_json(report);
}
