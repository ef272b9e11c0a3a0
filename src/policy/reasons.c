/* Each reason's stable code and its sentence. A sentence names the reason's fields in braces;
 * append_field() says how each is shown. */
#include <inttypes.h>
#include <string.h>

#include "policy/words.h"

typedef struct {
    const char *code;
    const char *sentence;
} Wording;

static const Wording WORDINGS[] = {
    [REASON_NONE] = {"none", "the scheduler has yet to look at it"},

    [REASON_NO_SUCH_MODEL] = {"no-such-model",
                              "no node has a GPU that it accepts; ask for another model"},
    [REASON_DEDICATED] = {"dedicated", "the GPUs that it accepts{of pool} are on nodes that only "
                                       "{team} may use; ask for another model"},
    [REASON_LARGER_THAN_NODE] = {"larger-than-node",
                                 "it asks for {wanted} on one node, and the largest has "
                                 "{available}; ask for fewer, or split it into replicas"},
    [REASON_NO_NODE_FITS] = {"no-node-fits",
                             "no node with the GPUs that it asks for also meets its CPUs, memory "
                             "and constraints; ask for less"},
    [REASON_LARGER_THAN_POOL] = {"larger-than-pool",
                                 "it asks for {wanted count} replicas, and only {available count} "
                                 "would fit with every node idle; ask for fewer or smaller ones"},
    [REASON_LARGER_THAN_DOMAIN] = {"larger-than-domain",
                                   "it asks for {wanted count} replicas in one {level}, and no "
                                   "{level} has room for more than {available count} with every "
                                   "node idle; ask for fewer, or only prefer one {level}"},
    [REASON_ABOVE_TEAM_LIMIT] = {"above-team-limit",
                                 "it asks for {wanted}, and {team} may never use more than "
                                 "{limit}; ask for fewer, or have the team's limit raised"},
    [REASON_ABOVE_USER_LIMIT] = {"above-user-limit",
                                 "it asks for {wanted}, and one user of {team} may never use more "
                                 "than {limit}; ask for fewer, or have the user_limit raised"},
    [REASON_ABOVE_LEND_LIMITS] = {"above-lend-limits",
                                  "it asks for {wanted}{of pool}, and with what the owners lend "
                                  "its team can never use more than {available}; ask for fewer, "
                                  "or have a lend_limit raised"},

    [REASON_NO_GPUS_ASKED] = {"no-gpus-asked", "a job with no GPU always borrows its place"},
    [REASON_OWNS_NONE] = {"owns-none", "{team} owns no GPUs{of pool} that it could use"},
    [REASON_LARGER_THAN_OWNED] = {"larger-than-owned",
                                  "a job of its size and shape ({wanted}, with their CPUs and "
                                  "memory) does not fit in the {limit}{of pool} that {team} owns"},
    [REASON_OPPORTUNISTIC] = {"opportunistic", "an opportunistic job only ever borrows"},
    [REASON_CORE_BORROWS] = {"core-borrows",
                             "a further replica is guaranteed only if {job} is, and that borrows"},
    [REASON_GUARANTEE_IN_USE] = {"guarantee-in-use",
                                 "it doesn't fit beside the other jobs on the {limit}{of pool} "
                                 "that {team} owns, with {available} unused"},
    [REASON_BEHIND_EARLIER_JOB] = {"behind-earlier-job",
                                   "{job} is ahead of it in line for the GPUs that {team} owns"},
    [REASON_PLACE_NOT_AVAILABLE] = {"place-not-available",
                                    "{team} has room in what it owns{of pool}, but on no node "
                                    "where this job can run"},
    [REASON_PAUSED] =
        {"paused", "{team} has room in what it owns{of pool}, but an admin has paused preemption"},

    [REASON_TEAM_LIMIT] = {"team-limit", "it needs {wanted}, and {team} has {available} left "
                                         "under its limit of {limit}"},
    [REASON_USER_LIMIT] = {"user-limit", "it needs {wanted}, and its user has {available} left "
                                         "under the limit of {limit} for each user of {team}"},
    [REASON_LEND_LIMIT] = {"lend-limit", "it needs {wanted}{of pool}, and the owners lend "
                                         "{available} of what is idle and keep {limit} back"},
    [REASON_NO_IDLE_GPUS] = {"no-idle-gpus",
                             "it needs {wanted}{of pool}, with {available} idle to borrow"},
    [REASON_FRAGMENTED] = {"fragmented", "it needs {wanted}{of pool}, and the {available} idle "
                                         "are not together as it needs them"},
    [REASON_CPU_OR_MEMORY] = {"cpu-or-memory",
                              "the nodes that could take it have too few CPUs or too little "
                              "memory free"},
    [REASON_CONSTRAINTS] = {"constraints", "its constraints exclude the nodes that have room"},
    [REASON_NODE_IN_USE] = {"node-in-use",
                            "it needs a node{of pool} to itself, and too few are empty"},
    [REASON_NODE_TAKEN] = {"node-taken", "{job} has the node that has room to itself"},
    [REASON_TOPOLOGY] = {"topology", "there is room for it{of pool}, but not within one {level}"},
    [REASON_DRAINED] = {"drained",
                        "the idle GPUs{of pool} that it could use are drained for maintenance"},
    [REASON_TAKEN] = {"taken", "the GPUs{of pool} that it could use are not known to be empty, "
                               "though no job has them; 'gpuaas status' says why"},
    [REASON_HELD] = {"held", "the room that it could use is held for {job}"},
    [REASON_BOOKED] = {"booked", "{team} has booked the GPUs{of pool} that it could use, and they "
                                 "are not lent for another {until}"},
    [REASON_LOST_TOO_MUCH] = {"lost-too-much",
                              "it has lost {lost} of work to preemption, so it no longer borrows, "
                              "and waits for the GPUs that {team} owns"},
    [REASON_BUDGET_SPENT] = {"budget-spent", "{team} has spent its budget{budget}, and has a new "
                                             "one in {until}"},
    [REASON_CORE_WAITS] = {"core-waits", "a further replica starts only while {job} runs"},

    [REASON_VICTIMS_STOPPING] =
        {"victims-stopping",
         "other jobs are being preempted to make room for it, and have {until} left to stop"},
    [REASON_MIN_RUNTIME] =
        {"min-runtime",
         "the jobs that it will preempt started recently, and are safe for another {until}"},
    [REASON_HOLDING] = {"holding", "GPUs{of pool} are being held for it as they come free"},

    [REASON_RECLAIM] = {"reclaim",
                        "{team} is taking back GPUs that it owns: {its job} needs {wanted}"},
    [REASON_PRIORITY] = {"priority", "{job} goes first within {team}, and needs {wanted}"},
    [REASON_YIELD] = {"yield", "it is opportunistic, and {job in team} needs {wanted}"},
    [REASON_REBALANCE] = {"rebalance", "its team has borrowed more than its share, and "
                                       "{job in team} has waited long for {wanted}"},
    [REASON_BOOKING] = {"booking", "{team} has booked the GPUs{of pool} that it borrows"},

    [REASON_GUARANTEE_LOWERED] = {"guarantee-lowered",
                                  "{team} now owns {limit}{of pool}, with no room for it"},
    [REASON_BOOKING_ENDED] = {"booking-ended", "the booking of {team} is over, and it now owns "
                                               "{limit}{of pool}, with no room for it"},

    [REASON_SHORTFALL] = {"shortfall", "teams are promised {wanted}{of pool}, with {available} "
                                       "healthy, so {shortfall}"},
};
G_STATIC_ASSERT(G_N_ELEMENTS(WORDINGS) == REASON_SHORTFALL + 1);

/* In place of "room for more than 0". */
static const char IN_NO_DOMAIN[] =
    "it asks for {wanted count} replicas in one {level}, and no {level} has nodes "
    "for them at all; check that the nodes have its label, or only prefer one {level}";

const char *words_reason_code(ReasonCode code)
{
    return WORDINGS[code].code;
}

static bool is_field(const char *at, const char *field)
{
    return g_str_has_prefix(at, field);
}

static void append_job(GString *out, const char *at, const Names *names, const Reason *reason)
{
    JobId job = reason->job;
    const char *team =
        job != NO_ID && names->conceal_job ? names->conceal_job(names->context, job) : NULL;
    if (team && is_field(at, "{its job}")) {
        g_string_append(out, "one of its jobs");
    } else if (team) {
        g_string_append_printf(out, "a job of team %s", team);
    } else {
        g_autofree char *name = job == NO_ID ? NULL : names->name_job(names->context, job);
        g_string_append(out, name ? name : "another job");
        if (is_field(at, "{job in team}") && reason->team != NO_ID)
            g_string_append_printf(out, " in team %s",
                                   catalog_team(names->catalog, reason->team)->name);
    }
}

/* A reason that was kept may be older than the policy, and name what that no longer has. */
static void append_level(GString *out, const Policy *policy, int32_t level)
{
    bool is_known = level >= 0 && (guint)level < policy->levels->len;
    g_string_append(out, is_known ? policy_level(policy, level)->name : "domain");
    if (is_known && g_str_equal(policy_level(policy, level)->name, "nvlink"))
        g_string_append(out, " domain");
}

static void append_budget(GString *out, const Catalog *catalog, TeamId team)
{
    const PolicyBudget *budget = team == NO_ID ? NULL : &catalog_team(catalog, team)->budget;
    if (budget && budget->gpu_hours_milli)
        g_string_append_printf(out, " of %s GPU-hours a %s",
                               quantity_milli(budget->gpu_hours_milli).text,
                               words_budget_period(budget));
}

static void append_field(GString *out, const char *at, const Names *names, const Reason *reason,
                         Millis now)
{
    if (is_field(at, "{wanted}"))
        g_string_append(out, words_gpus(reason->wanted).text);
    else if (is_field(at, "{limit}"))
        g_string_append(out, words_gpus(reason->limit).text);
    else if (is_field(at, "{available}"))
        g_string_append(out,
                        reason->available > 0 ? quantity_milli(reason->available).text : "none");
    else if (is_field(at, "{wanted count}"))
        g_string_append_printf(out, "%" PRId64, reason->wanted);
    else if (is_field(at, "{available count}"))
        g_string_append_printf(out, "%" PRId64, reason->available);
    else if (is_field(at, "{until}"))
        g_string_append(out, quantity_duration(reason->until - now).text);
    else if (is_field(at, "{lost}"))
        g_string_append(out, quantity_duration(reason->lost_ms).text);
    else if (is_field(at, "{level}"))
        append_level(out, catalog_policy(names->catalog), reason->level);
    else if (is_field(at, "{budget}"))
        append_budget(out, names->catalog, reason->team);
    else if (is_field(at, "{job") || is_field(at, "{its job}"))
        append_job(out, at, names, reason);
    else if (is_field(at, "{team}") && reason->team == NO_ID)
        g_string_append(out, "its team");
    else if (is_field(at, "{team}"))
        g_string_append_printf(out, "team %s", catalog_team(names->catalog, reason->team)->name);
    else if (is_field(at, "{of pool}") && reason->pool != NO_ID)
        g_string_append_printf(out, " (%s)", catalog_pool_name(names->catalog, reason->pool));
    else if (is_field(at, "{shortfall}"))
        g_string_append(out, reason->available < reason->wanted ? "guarantees shrink in proportion"
                                                                : "guarantees are whole again");
    else
        g_assert(is_field(at, "{of pool}"));
}

char *words_reason(const Names *names, const Reason *reason, Millis now)
{
    GString *out = g_string_new(NULL);
    bool is_in_no_domain = reason->code == REASON_LARGER_THAN_DOMAIN && !reason->available;
    const char *at = is_in_no_domain ? IN_NO_DOMAIN : WORDINGS[reason->code].sentence;
    for (const char *field; (field = strchr(at, '{')); at = strchr(field, '}') + 1) {
        g_string_append_len(out, at, field - at);
        append_field(out, field, names, reason, now);
    }
    return g_string_free(g_string_append(out, at), FALSE);
}

char *words_rejection(const Names *names, const Reason *reason)
{
    g_autofree char *cause = words_reason(names, reason, 0);
    if (reason->code < REASON_NO_GPUS_ASKED)
        return g_steal_pointer(&cause);
    return g_strconcat("a protected job never borrows, and ", cause,
                       "; make it a standard job, or ask for what its team owns", NULL);
}

char *words_wait(const Names *names, const Reason *reason, const Reason *ownership, Millis now)
{
    if (ownership->code == REASON_NONE || ownership->code == reason->code)
        return words_reason(names, reason, now);
    if (reason->code == REASON_NONE)
        return words_reason(names, ownership, now);
    g_autofree char *owning = words_reason(names, ownership, now);
    g_autofree char *borrowing = words_reason(names, reason, now);
    return g_strconcat(owning, "; ", borrowing, NULL);
}
