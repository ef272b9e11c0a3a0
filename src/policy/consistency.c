/* Without the hardware, "h100" and "H100-SXM" may or may not be the same GPUs. So amounts are
 * compared here in total and where the model is spelt alike; resolving it compares the rest,
 * percentages among them. */
#include "policy/consistency.h"

#include "input/file.h"
#include "policy/parents.h"
#include "policy/queues.h"
#include "policy/terms.h"
#include "policy/words.h"

enum {
    MOST_GENERATIONS = 16
};

/* The amounts for one model, or for all of them if it is NULL. */
static int64_t total_milli(const GArray *amounts, const char *model)
{
    int64_t total = 0;
    for (guint i = 0; i < amounts->len; i++) {
        const PolicyAmount *amount = &g_array_index(amounts, PolicyAmount, i);
        if (!amount->is_percentage &&
            (!model || (amount->model && g_ascii_strcasecmp(amount->model, model) == 0)))
            total += amount->gpu_milli;
    }
    return total;
}

static bool check_ancestors(const Policy *policy, const PolicyTeam *team, GError **error)
{
    g_autoptr(GString) chain = g_string_new(team->name);
    const PolicyTeam *ancestor = team;
    for (int generation = 0; ancestor->parent != NO_ID; generation++) {
        if (generation == MOST_GENERATIONS)
            return file_fail(error, policy->path, team->line,
                             "team '%s' has more than %d ancestors, or they form a circle (%s); "
                             "remove a 'parent'",
                             team->name, MOST_GENERATIONS, chain->str);
        ancestor = policy_team(policy, ancestor->parent);
        g_string_append_printf(chain, " → %s", ancestor->name);
        if (ancestor == team)
            return file_fail(error, policy->path, team->line,
                             "team '%s' is its own ancestor (%s); remove a 'parent'", team->name,
                             chain->str);
    }
    return true;
}

static bool check_whole_gpus(const Policy *policy, const PolicyTeam *team, GError **error)
{
    for (guint i = 0; i < team->guarantee->len; i++) {
        const PolicyAmount *amount = &g_array_index(team->guarantee, PolicyAmount, i);
        if (!amount->is_percentage && amount->gpu_milli % MILLI)
            return file_fail(error, policy->path, amount->line,
                             "team '%s' cannot own %s; a guarantee is a whole number", team->name,
                             words_gpus(amount->gpu_milli).text);
    }
    return true;
}

static bool check_limits(const Policy *policy, const PolicyTeam *team, GError **error)
{
    for (guint i = 0; i < team->limit->len; i++) {
        const PolicyAmount *limit = &g_array_index(team->limit, PolicyAmount, i);
        int64_t owned = total_milli(team->guarantee, limit->model);
        if (limit->gpu_milli < owned)
            return file_fail(error, policy->path, limit->line,
                             "team '%s' has a limit of %s, below its guarantee of %s; a limit "
                             "counts owned and borrowed GPUs together, so raise it",
                             team->name, words_gpus(limit->gpu_milli).text,
                             quantity_milli(owned).text);
    }
    return true;
}

static bool check_defaults(const Policy *policy, const PolicyTeam *team, GError **error)
{
    if (!terms_allow_class(team, team->default_class))
        return file_fail(error, policy->path, team->line,
                         "the jobs of team '%s' are %s by default, which is not among its classes; "
                         "set default_class to one that is",
                         team->name, words_class(team->default_class));
    if (team->default_time_limit < NEVER && team->default_time_limit > team->max_time_limit)
        return file_fail(error, policy->path, team->line,
                         "the default_time_limit of team '%s' is above its max_time_limit",
                         team->name);
    return team->min_priority <= team->max_priority ||
           file_fail(error, policy->path, team->line,
                     "the min_priority of team '%s' is above its max_priority", team->name);
}

/* Fails at the child that takes its siblings' total above the parent's. */
static bool check_handed_down(const Policy *policy, TeamId parent_id, const char *model,
                              GError **error)
{
    const PolicyTeam *parent = policy_team(policy, parent_id);
    int64_t owned = total_milli(parent->guarantee, model);
    int64_t handed = 0;
    for (TeamId id = 0; id < (TeamId)policy->teams->len; id++) {
        const PolicyTeam *child = policy_team(policy, id);
        if (child->parent != parent_id)
            continue;
        handed += total_milli(child->guarantee, model);
        if (handed > owned)
            return file_fail(error, policy->path,
                             g_array_index(child->guarantee, PolicyAmount, 0).line,
                             "with team '%s', the children of '%s' are guaranteed %s%s%s, but it "
                             "has only %s to hand down; raise its guarantee or lower theirs",
                             child->name, parent->name, words_gpus(handed).text,
                             model ? " of " : "", model ? model : "", quantity_milli(owned).text);
    }
    return true;
}

static bool check_children(const Policy *policy, TeamId parent, GError **error)
{
    const GArray *guarantee = policy_team(policy, parent)->guarantee;
    for (guint i = 0; i < guarantee->len; i++)
        if (g_array_index(guarantee, PolicyAmount, i).is_percentage)
            return true;
    for (guint i = 0; i < guarantee->len; i++) {
        const char *model = g_array_index(guarantee, PolicyAmount, i).model;
        if (model && !check_handed_down(policy, parent, model, error))
            return false;
    }
    return check_handed_down(policy, parent, NULL, error);
}

bool consistency_check(const Policy *policy, GError **error)
{
    TeamId count = (TeamId)policy->teams->len;
    for (TeamId id = 0; id < count; id++) {
        const PolicyTeam *team = policy_team(policy, id);
        if (!check_ancestors(policy, team, error) || !check_whole_gpus(policy, team, error) ||
            !check_limits(policy, team, error) || !check_defaults(policy, team, error))
            return false;
    }
    g_autofree bool *is_parent = parents_find(policy);
    for (TeamId id = 0; id < count; id++)
        if (is_parent[id] && !check_children(policy, id, error))
            return false;
    return queues_check(policy, error);
}
