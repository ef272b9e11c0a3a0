/* A policy's defaults and lifetime, and looking up its names. */
#include "policy/policy.h"

#include <fnmatch.h>

#include "base/quantity.h"
#include "base/text.h"

static void clear_amount(void *amount)
{
    g_free(((PolicyAmount *)amount)->model);
}

static void clear_priority(void *priority)
{
    g_free(((PolicyPriority *)priority)->name);
}

static void clear_team(void *element)
{
    PolicyTeam *team = element;
    g_free(team->name);
    g_array_unref(team->guarantee);
    g_array_unref(team->limit);
    g_array_unref(team->lend_limit);
    g_array_unref(team->user_limit);
    g_strfreev(team->users);
    g_strfreev(team->groups);
    g_strfreev(team->leads);
    g_strfreev(team->namespaces);
    g_strfreev(team->queues);
    g_strfreev(team->nodes);
    g_strfreev(team->classes);
}

static void clear_pool(void *element)
{
    PolicyPool *pool = element;
    g_free(pool->name);
    g_strfreev(pool->models);
    g_strfreev(pool->nodes);
}

static void clear_drain(void *element)
{
    PolicyDrain *drain = element;
    g_strfreev(drain->nodes);
    g_array_unref(drain->gpus);
}

static void clear_booking(void *booking)
{
    g_free(((PolicyBooking *)booking)->model);
}

static void clear_level(void *element)
{
    PolicyLevel *level = element;
    g_free(level->name);
    g_free(level->label);
}

static void clear_webhook(void *element)
{
    PolicyWebhook *webhook = element;
    g_free(webhook->name);
    g_free(webhook->url_file);
    g_free(webhook->url_env);
    g_strfreev(webhook->teams);
    g_strfreev(webhook->users);
    g_strfreev(webhook->topics);
}

static GArray *new_array(size_t element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

Policy *policy_create(const char *path)
{
    Policy *policy = g_new(Policy, 1);
    *policy = (Policy){
        .path = g_strdup(path),
        .teams = new_array(sizeof(PolicyTeam), clear_team),
        .priorities = new_array(sizeof(PolicyPriority), clear_priority),
        .costs = new_array(sizeof(PolicyAmount), clear_amount),
        .pools = new_array(sizeof(PolicyPool), clear_pool),
        .drains = new_array(sizeof(PolicyDrain), clear_drain),
        .bookings = new_array(sizeof(PolicyBooking), clear_booking),
        .levels = new_array(sizeof(PolicyLevel), clear_level),
        .webhooks = new_array(sizeof(PolicyWebhook), clear_webhook),
        .prices = {.guaranteed = new_array(sizeof(PolicyAmount), clear_amount),
                   .borrowed = new_array(sizeof(PolicyAmount), clear_amount),
                   .idle = new_array(sizeof(PolicyAmount), clear_amount)},
        .each_user = NO_ID,
        .audit_retention = NEVER,
        .timezone = g_time_zone_new_utc(),
        .rules = {.grace = 2 * MINUTE_MS,
                  .teardown = 30 * SECOND_MS,
                  .min_runtime = 0,
                  .rebalance_after = 12 * HOUR_MS,
                  .max_loss = 4 * HOUR_MS,
                  .hold_after = 24 * HOUR_MS,
                  .half_life = 24 * HOUR_MS,
                  .stop_borrowing_after = 24 * HOUR_MS,
                  .max_grace = 10 * MINUTE_MS,
                  .keep_booked_free = 15 * MINUTE_MS},
        .idle = {.after = HOUR_MS, .below_milli = 5 * MILLI, .warning = 15 * MINUTE_MS},
        .strangers = {.leftover_mib = 1024, .warning = 15 * MINUTE_MS},
        .team_ids = g_hash_table_new(g_str_hash, g_str_equal),
    };
    policy_set_level(policy, "zone", "topology.kubernetes.io/zone");
    policy_set_level(policy, "rack", "gpuaas.io/rack");
    policy_set_level(policy, "nvlink", "nvidia.com/gpu.clique");
    return policy;
}

Policy *policy_default(void)
{
    Policy *policy = policy_create(NULL);
    policy->rules.rebalance_after = NEVER;
    return policy;
}

void policy_destroy(Policy *policy)
{
    if (!policy)
        return;
    g_hash_table_unref(policy->team_ids);
    g_array_unref(policy->priorities);
    g_array_unref(policy->costs);
    g_array_unref(policy->pools);
    g_array_unref(policy->drains);
    g_array_unref(policy->bookings);
    g_array_unref(policy->levels);
    g_array_unref(policy->webhooks);
    g_time_zone_unref(policy->timezone);
    g_array_unref(policy->teams);
    g_free(policy->prices.currency);
    g_array_unref(policy->prices.guaranteed);
    g_array_unref(policy->prices.borrowed);
    g_array_unref(policy->prices.idle);
    g_free(policy->text);
    g_free(policy->path);
    g_free(policy);
}

PolicyTeam *policy_add_team(Policy *policy, const char *name)
{
    TeamId id = (TeamId)policy->teams->len;
    PolicyTeam team = {
        .name = g_strdup(name),
        .parent = NO_ID,
        .weight_milli = MILLI,
        .classes = g_new0(char *, 1),
        .max_priority = INT32_MAX,
        .default_time_limit = NEVER,
        .max_time_limit = NEVER,
        .idle = policy->idle,
        .service_class = CLASS_PROTECTED,
        .guarantee = new_array(sizeof(PolicyAmount), clear_amount),
        .limit = new_array(sizeof(PolicyAmount), clear_amount),
        .lend_limit = new_array(sizeof(PolicyAmount), clear_amount),
        .user_limit = new_array(sizeof(PolicyAmount), clear_amount),
        .users = g_new0(char *, 1),
        .groups = g_new0(char *, 1),
        .leads = g_new0(char *, 1),
        .namespaces = g_new0(char *, 1),
        .queues = g_new0(char *, 1),
        .nodes = g_new0(char *, 1),
    };
    g_array_append_val(policy->teams, team);
    g_hash_table_insert(policy->team_ids, team.name, GINT_TO_POINTER(id));
    return policy_team(policy, id);
}

PolicyTeam *policy_add_undeclared_team(Policy *policy, const char *name)
{
    PolicyTeam *team = policy_add_team(policy, name);
    if (policy->each_user == NO_ID)
        return team;
    const PolicyTeam *pattern = policy_team(policy, policy->each_user);
    team->is_personal = true;
    team->weight_milli = pattern->weight_milli;
    team->budget = pattern->budget;
    team->idle = pattern->idle;
    team->default_class = pattern->default_class;
    team->max_priority = pattern->max_priority;
    team->default_time_limit = pattern->default_time_limit;
    team->max_time_limit = pattern->max_time_limit;
    g_strfreev(team->classes);
    team->classes = g_strdupv(pattern->classes);
    g_array_unref(team->limit);
    team->limit = g_array_ref(pattern->limit);
    return team;
}

void policy_reorder_teams(Policy *policy, const TeamId *order)
{
    TeamId count = (TeamId)policy->teams->len;
    g_autofree PolicyTeam *before = g_memdup2(policy->teams->data, count * sizeof(PolicyTeam));
    g_autofree TeamId *new_ids = g_new0(TeamId, count);
    for (TeamId id = 0; id < count; id++)
        new_ids[order[id]] = id;
    for (TeamId id = 0; id < count; id++) {
        PolicyTeam *team = policy_team(policy, id);
        *team = before[order[id]];
        team->parent = team->parent == NO_ID ? NO_ID : new_ids[team->parent];
        if (order[id] != policy->each_user)
            g_hash_table_insert(policy->team_ids, team->name, GINT_TO_POINTER(id));
    }
    for (guint i = 0; i < policy->bookings->len; i++) {
        PolicyBooking *booking = &g_array_index(policy->bookings, PolicyBooking, i);
        booking->team = new_ids[booking->team];
    }
    policy->each_user = policy->each_user == NO_ID ? NO_ID : new_ids[policy->each_user];
}

PolicyPool *policy_add_pool(Policy *policy, const char *name)
{
    PolicyPool pool = {g_strdup(name), .models = g_new0(char *, 1), .nodes = g_new0(char *, 1)};
    g_array_append_val(policy->pools, pool);
    return &g_array_index(policy->pools, PolicyPool, policy->pools->len - 1);
}

PolicyDrain *policy_add_drain(Policy *policy)
{
    PolicyDrain drain = {
        .nodes = g_new0(char *, 1), .gpus = new_array(sizeof(int32_t), NULL), .until = NEVER};
    g_array_append_val(policy->drains, drain);
    return &g_array_index(policy->drains, PolicyDrain, policy->drains->len - 1);
}

void policy_add_booking(Policy *policy, const PolicyBooking *booking)
{
    PolicyBooking copy = *booking;
    copy.model = g_strdup(booking->model);
    g_array_append_val(policy->bookings, copy);
}

void policy_drop_commands(Policy *policy)
{
    for (guint i = policy->bookings->len; i-- > 0;)
        if (!g_array_index(policy->bookings, PolicyBooking, i).line)
            g_array_remove_index(policy->bookings, i);
    for (guint i = policy->drains->len; i-- > 0;)
        if (!g_array_index(policy->drains, PolicyDrain, i).line)
            g_array_remove_index(policy->drains, i);
}

void policy_set_level(Policy *policy, const char *name, const char *label)
{
    PolicyLevel level = {g_strdup(name), g_strdup(label)};
    int32_t known = policy_find_level(policy, name, NULL);
    if (known != NO_ID)
        g_array_remove_index(policy->levels, known);
    g_array_insert_val(policy->levels, known == NO_ID ? policy->levels->len : (guint)known, level);
}

int32_t policy_find_level(const Policy *policy, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, policy->levels->len + 1);
    for (int32_t level = 0; level < (int32_t)policy->levels->len; level++) {
        names[level] = policy_level(policy, level)->name;
        if (g_ascii_strcasecmp(names[level], name) == 0)
            return level;
    }
    g_autofree char *suggestion = text_suggest(name, names);
    error_set(error, ERROR_INPUT, "the topology has no level '%.60s'; %s", name, suggestion);
    return NO_ID;
}

bool policy_names_node(char *const *patterns, const char *node)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, node, 0) == 0)
            return true;
    return false;
}

TeamId policy_find_team(const Policy *policy, const char *name, GError **error)
{
    void *id = NULL;
    if (g_hash_table_lookup_extended(policy->team_ids, name, NULL, &id))
        return GPOINTER_TO_INT(id);
    if (!error)
        return NO_ID;
    g_autofree const char **names = g_new0(const char *, policy->teams->len + 1);
    size_t count = 0;
    for (TeamId team = 0; team < (TeamId)policy->teams->len; team++)
        if (!policy_team(policy, team)->is_personal)
            names[count++] = policy_team(policy, team)->name;
    g_autofree char *suggestion =
        count ? text_suggest(name, names) : g_strdup("each user is a team of their own name");
    error_set(error, ERROR_INPUT, "the policy has no team '%.60s'; %s", name, suggestion);
    return NO_ID;
}

bool policy_parse_priority(const Policy *policy, const char *text, int32_t *priority,
                           GError **error)
{
    g_autofree const char **names = g_new0(const char *, policy->priorities->len + 1);
    for (guint i = 0; i < policy->priorities->len; i++) {
        const PolicyPriority *named = &g_array_index(policy->priorities, PolicyPriority, i);
        if (g_str_equal(named->name, text)) {
            *priority = named->value;
            return true;
        }
        names[i] = named->name;
    }
    if (g_ascii_isdigit(text[*text == '-' || *text == '+'])) {
        int64_t number = 0;
        if (!quantity_parse_integer(text, -INT32_MAX, INT32_MAX, &number, error))
            return false;
        *priority = (int32_t)number;
        return true;
    }
    g_autofree char *fix = *names ? text_suggest(text, names)
                                  : g_strdup("give a number, or name it under 'priorities'");
    return error_set(error, ERROR_INPUT, "the policy has no priority '%.60s'; %s", text, fix);
}
