#include "local/starter_policy.h"

#include <inttypes.h>
#include <string.h>

#include "policy/catalog.h"

static const char HOW_TO_CHANGE[] =
    "#\n"
    "# After editing it: 'gpuaas policy diff FILE' says what would happen, and\n"
    "# 'gpuaas policy reload' applies it. docs/policy.md describes every key.\n\n";

static const char LAB[] =
    "# Every user is a team of their own, on these terms. Free GPUs go to whoever\n"
    "# has had least lately, so users take turns.\n"
    "each_user:\n"
    "  max_time_limit: 24h   # then a job is stopped, so nobody holds every GPU for days\n"
    "  max_priority: 0       # more needs permission; below 0 orders one's own jobs\n"
    "  # limit: 4            # the most GPUs for one user, even if others are idle\n"
    "\n"
    "priorities: {low: -10, urgent: 100}\n"
    "\n"
    "teams:\n"
    "  # Name here who may raise a priority. Their jobs with a priority above 0 run\n"
    "  # in this team, ahead of everyone, and preempt others if no GPU is free.\n"
    "  urgent:\n"
    "    users: []           # such as [ana, raj]; 'groups' works too\n"
    "    min_priority: 1\n"
    "    guarantee: 100%     # the most that such jobs can take from others\n"
    "    max_time_limit: 24h\n"
    "\n"
    "preemption:\n"
    "  grace: 2m             # from SIGTERM to SIGKILL; a submitted job then waits again\n"
    "  rebalance_after: 1h   # after this wait, a job may preempt a user who has far more\n"
    "  max_loss: 4h          # but no job that would lose more unsaved work than this\n"
    "queueing:\n"
    "  hold_after: never     # a hold would put one job of a backlog before a newcomer\n";

static const char AFTER_TEAMS[] =
    "    # Each team may also have, among others:\n"
    "    # users: [ana]        # members besides its groups'\n"
    "    # leads: [ana]        # who may cancel its jobs\n"
    "    # limit: 8            # the most GPUs that it uses, owned and borrowed\n"
    "    # max_time_limit: 7d\n"
    "\n"
    "# Anyone in no team may borrow idle GPUs. Remove this to keep them out.\n"
    "each_user: {}\n"
    "\n"
    "# For --priority, which orders the jobs within a team.\n"
    "priorities: {low: -10, urgent: 100}\n"
    "\n"
    "preemption:\n"
    "  grace: 2m   # a borrower's time from SIGTERM to SIGKILL, when an owner returns\n";

/* Quoted, unless YAML can take it for nothing but a name. */
static void append_name(GString *out, const char *name)
{
    if (g_regex_match_simple("^(?!(null|true|false|yes|no|on|off|y|n)$)[a-z][a-z0-9_-]*$", name,
                             G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0)) {
        g_string_append(out, name);
        return;
    }
    g_string_append_c(out, '"');
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter == '"' || letter == '\\')
            g_string_append_c(out, '\\');
        if (letter == ' ' || (g_unichar_isgraph(letter) && !g_unichar_isspace(letter)))
            g_string_append_unichar(out, letter);
        else
            g_string_append_printf(out, "\\U%08X", letter);
    }
    g_string_append_c(out, '"');
}

static void append_team(GString *out, const char *group, const char *guarantee)
{
    g_string_append(out, "  ");
    append_name(out, group);
    g_string_append(out, ":\n    groups: [");
    append_name(out, group);
    g_string_append(out, "]\n");
    if (*guarantee)
        g_string_append_printf(out, "    guarantee: %s\n", guarantee);
}

bool starter_policy_can_name(const char *group)
{
    if (!g_utf8_validate(group, -1, NULL))
        return false;
    g_autoptr(GString) text = g_string_new("each_user: {}\nteams:\n");
    append_team(text, group, "");
    g_autoptr(Policy) policy = policy_parse("", text->str, NULL);
    return policy && policy_find_team(policy, group, NULL) != NO_ID;
}

/* Takes the policy over. */
static Catalog *apply_to_usable(Policy *policy, const GArray *gpus)
{
    Catalog *catalog = catalog_create(policy);
    for (guint i = 0; i < gpus->len; i++) {
        const Gpu *gpu = &g_array_index(gpus, Gpu, i);
        if (gpu->model && !gpu->fault)
            catalog_add_gpus(catalog, g_get_host_name(), gpu->model, gpu->memory_mib, 1);
    }
    return catalog;
}

static void append_hardware(GString *out, const Catalog *hardware)
{
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(hardware); pool++) {
        g_string_append_printf(out, "#   %" PRId64 " x ", catalog_pool_gpus(hardware, pool));
        append_name(out, catalog_pool_name(hardware, pool));
        g_string_append_c(out, '\n');
    }
}

/* Empty if no pool has a GPU for every team. */
static char *equal_share(const Catalog *hardware, guint team_count)
{
    GString *share = g_string_new(NULL);
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(hardware); pool++) {
        int64_t each = catalog_pool_gpus(hardware, pool) / team_count;
        if (!each)
            continue;
        g_string_append(share, share->len ? ", " : "{");
        append_name(share, catalog_pool_name(hardware, pool));
        g_string_append_printf(share, ": %" PRId64, each);
    }
    g_string_append(share, share->len ? "}" : "");
    return g_string_free(share, FALSE);
}

static void append_teams(GString *out, const Catalog *hardware, char *const *groups)
{
    g_autofree char *share = equal_share(hardware, g_strv_length((char **)groups));
    g_string_append(
        out, *share ? "# A team always gets its guarantee back, and may borrow whatever is idle.\n"
                      "# GPUs that don't divide evenly are nobody's, and anyone's to borrow.\n"
                    : "# There are too few GPUs for each team to own one, so all borrow, and take\n"
                      "# turns. 'guarantee: 1' gives a team a GPU that it always gets back.\n");
    g_string_append(out, "teams:\n");
    for (; *groups; groups++)
        append_team(out, *groups, share);
    g_string_append(out, AFTER_TEAMS);
}

static bool check(const char *text, const GArray *gpus, GError **error)
{
    Policy *policy = policy_parse("the starter policy", text, error);
    if (!policy)
        return false;
    g_autoptr(Catalog) catalog = apply_to_usable(policy, gpus);
    g_autoptr(GPtrArray) problems = catalog_problems(catalog);
    return !problems->len || error_set(error, ERROR_FAILED, "%s", (char *)problems->pdata[0]);
}

char *starter_policy_write(const GArray *gpus, char *const *groups, GError **error)
{
    g_autoptr(Catalog) hardware = apply_to_usable(policy_default(), gpus);
    if (!catalog_pool_count(hardware)) {
        error_set(error, ERROR_FAILED, "none of the GPUs can be used; 'gpuaas doctor' says why");
        return NULL;
    }
    g_autoptr(GString) text =
        g_string_new("# How gpuaas shares this server. It was written for:\n");
    append_hardware(text, hardware);
    g_string_append(text, HOW_TO_CHANGE);
    if (*groups)
        append_teams(text, hardware, groups);
    else
        g_string_append(text, LAB);
    return check(text->str, gpus, error) ? g_strdup(text->str) : NULL;
}
