/* Who may see or do what. The backend says who the caller is. */
#pragma once

#include "ledger/record.h"
#include "policy/policy.h"

typedef struct {
    char *user;
    GStrv groups;
    bool admin; /* may act for any team and on any job */
} Caller;

void access_clear_caller(Caller *caller);

/* Whether the caller may cancel the job, and read its command line and its log. */
bool access_controls(const Caller *caller, const Record *record);
/* The same with an error; `verb` is such as "cancel". */
bool access_check(const Caller *caller, const Record *record, const char *verb, GError **error);

/* False for a team that the policy file doesn't have: a user's own, or one that is only kept for
 * its remaining jobs. */
bool access_team_is_declared(const PolicyTeam *team);

typedef bool (*Membership)(const Caller *caller, const PolicyTeam *team);

/* The team for a new job: `wanted` if the caller may use it; if that is NULL, their only team.
 * With no policy file that is the user's own name. The caller frees the result. */
char *access_choose_team(const Caller *caller, const Policy *policy, Membership is_member,
                         const char *wanted, GError **error);
