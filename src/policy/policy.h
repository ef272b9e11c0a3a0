/* A policy file as it was written, checked for all that needs no knowledge of the hardware.
 * docs/policy.md describes the keys. Errors read "FILE:LINE: cause". */
#pragma once

#include "base/error.h"
#include "engine/types.h"
#include "policy/idle.h"
#include "policy/strangers.h"

/* A number of GPUs, as in `guarantee: {H100: 16}` or `limit: 40`. */
typedef struct {
    char *model; /* NULL for a plain number */
    int64_t gpu_milli;
    int line;
    bool is_percentage; /* a guarantee such as 25%: gpu_milli is thousandths of a per cent */
    Shape shape;        /* a guarantee such as 2x8; otherwise its count is 0 */
} PolicyAmount;

typedef struct {
    int64_t gpu_hours_milli; /* 0: there is no budget */
    bool is_monthly;         /* otherwise weekly */
    bool stops_starting;     /* otherwise only borrowing */
} PolicyBudget;

typedef struct {
    char *name;
    int line;
    TeamId parent; /* an index into Policy.teams, or NO_ID */
    int64_t weight_milli;
    JobClass service_class; /* of pods that are no batch work, where it owns their model */
    bool least_served_first;
    bool is_personal;    /* `each_user`, or a user's own team that was made from it */
    PolicyBudget budget; /* see budget.h */
    IdleRules idle;
    /* See terms.h. */
    JobClass default_class;
    GStrv classes;        /* empty for all */
    int32_t min_priority; /* 0: none; otherwise the team is for its members' raised priorities */
    int32_t max_priority;
    Millis default_time_limit;
    Millis max_time_limit;
    /* Of PolicyAmount; empty if the key is absent. */
    GArray *guarantee;
    GArray *limit;
    GArray *lend_limit;
    GArray *user_limit;
    /* Each ends with NULL; empty if the key is absent. */
    GStrv users;
    GStrv groups;
    GStrv leads; /* users who oversee it and its descendants */
    GStrv namespaces;
    GStrv queues; /* see queues.h */
    GStrv nodes;  /* patterns for those that are dedicated to it */
} PolicyTeam;

typedef struct {
    char *name;
    int32_t value;
} PolicyPriority;

/* A name for the GPUs of these models on these nodes. An empty list means any. */
typedef struct {
    char *name;
    int line;
    GStrv models;
    GStrv nodes;
} PolicyPool;

typedef struct {
    int line; /* 0 for one that was made by command */
    GStrv nodes;
    GArray *gpus; /* of int32_t; empty for all */
    Millis from;
    Millis until; /* or NEVER */
} PolicyDrain;

typedef struct {
    int line; /* 0 for one that was made by command */
    TeamId team;
    char *model; /* or NULL, where there is only one */
    int64_t gpus;
    Millis from;
    Millis until;
} PolicyBooking;

/* A level of the topology. Its index in Policy.levels is the engine's number for it. */
typedef struct {
    char *name;
    char *label; /* of a Kubernetes node: says which domain the node is in */
} PolicyLevel;

/* Its address is in a file or a variable. A list that is NULL means any. */
typedef struct {
    char *name;
    char *url_file;
    char *url_env;
    bool is_slack;
    GStrv teams; /* with their descendants */
    GStrv users;
    GStrv topics;
    Millis give_up_after;
} PolicyWebhook;

/* Each array is of PolicyAmount, in thousandths of the currency for one GPU-hour. */
typedef struct {
    char *currency; /* NULL if the policy has no prices */
    GArray *guaranteed;
    GArray *borrowed;
    GArray *idle;
} PolicyPrices;

typedef struct {
    char *path;         /* NULL for policy_default() */
    char *text;         /* that it was read from; NULL likewise */
    GArray *teams;      /* of PolicyTeam, in file order */
    GArray *priorities; /* of PolicyPriority, in file order */
    GArray *costs;      /* of PolicyAmount: what one GPU of a model counts for */
    GArray *pools;      /* of PolicyPool */
    GArray *drains;     /* of PolicyDrain */
    GArray *bookings;   /* of PolicyBooking; where they conflict, the first wins */
    GArray *levels;     /* of PolicyLevel */
    GArray *webhooks;   /* of PolicyWebhook */
    /* The pattern for users' own teams, or NO_ID. It is among `teams`, to be checked and shown as
     * they are, but no name finds it. */
    TeamId each_user;
    GTimeZone *timezone;
    Rules rules;
    IdleRules idle; /* what each team starts from */
    PolicyPrices prices;
    Millis audit_retention; /* or NEVER */
    StrangerRules strangers;
    GHashTable *team_ids; /* for policy_find_team() */
} Policy;

Policy *policy_read(const char *path, GError **error);
/* From valid UTF-8; `path` only says where it came from. */
Policy *policy_parse(const char *path, const char *text, GError **error);

/* As it was read: without the teams, bookings and drains that were added since. */
Policy *policy_copy(const Policy *policy);

/* No teams yet, and the default rules. */
Policy *policy_create(const char *path);

/* For a service with no policy file: no teams yet, and nothing that preempts a standard job for
 * another team. */
Policy *policy_default(void);

void policy_destroy(Policy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Policy, policy_destroy)

/* Appends a team that owns nothing and has weight 1. Pointers to earlier teams become invalid. */
PolicyTeam *policy_add_team(Policy *policy, const char *name);

/* The same for a team that the file doesn't have, which gets the terms of `each_user`. */
PolicyTeam *policy_add_undeclared_team(Policy *policy, const char *name);

/* Gives the team that was `order[N]` the id N. `order` has each team once. */
void policy_reorder_teams(Policy *policy, const TeamId *order);

/* Whether a user who is in no team is a team of their own. */
static inline bool policy_has_personal_teams(const Policy *policy)
{
    return !policy->path || policy->each_user != NO_ID;
}

/* Each appends an empty one. */
PolicyPool *policy_add_pool(Policy *policy, const char *name);
PolicyDrain *policy_add_drain(Policy *policy);

/* Appends a copy. */
void policy_add_booking(Policy *policy, const PolicyBooking *booking);

/* Removes the bookings and drains that were made by command. */
void policy_drop_commands(Policy *policy);

/* Adds a level, or gives one that is there another label. */
void policy_set_level(Policy *policy, const char *name, const char *label);

static inline const PolicyLevel *policy_level(const Policy *policy, int32_t level)
{
    return &g_array_index(policy->levels, PolicyLevel, level);
}

/* NO_ID and an error with the nearest name, if there is no such level. */
int32_t policy_find_level(const Policy *policy, const char *name, GError **error);

static inline PolicyWebhook *policy_webhook(const Policy *policy, guint index)
{
    return &g_array_index(policy->webhooks, PolicyWebhook, index);
}

/* Patterns are as in a shell. */
bool policy_names_node(char *const *patterns, const char *node);

static inline PolicyTeam *policy_team(const Policy *policy, TeamId team)
{
    return &g_array_index(policy->teams, PolicyTeam, team);
}

/* NO_ID and an error with the nearest name, if there is no such team. */
TeamId policy_find_team(const Policy *policy, const char *name, GError **error);

/* A number, or a name from `priorities`. */
bool policy_parse_priority(const Policy *policy, const char *text, int32_t *priority,
                           GError **error);
