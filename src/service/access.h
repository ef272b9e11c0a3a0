/* Who may see or do what. The backend says who the caller is. */
#pragma once

#include "base/json.h"
#include "ledger/ledger.h"
#include "policy/policy.h"
#include "service/rights.h"

typedef struct {
    char *user;
    GStrv groups;
    bool admin; /* may act for any team and on any job */

    /* Where the namespace of a job decides, and not who submitted it; else NULL. */
    Rights *rights;
    json_t *identity; /* all that the backend needs to look them up */
} Caller;

void access_clear_caller(Caller *caller);

/* Whether the functions below have refused something only because it has yet to be looked up. */
bool access_is_in_doubt(const Caller *caller);

/* `verb` is such as "pause preemption". */
bool access_check_admin(const Caller *caller, const char *verb, GError **error);

/* Whether the caller may know more of the job than its team. */
bool access_sees(const Caller *caller, const Record *record);
bool access_sees_command(const Caller *caller, const Record *record);
/* Like ledger_job(), but a job that the caller may not know of does not exist. */
Record *access_find_job(const Caller *caller, Ledger *ledger, JobId id, GError **error);

/* Whether the caller may cancel the job, and read its log. `verb` is such as "cancel". */
bool access_check(const Caller *caller, const Record *record, const char *verb, GError **error);

/* False for a team that the policy file doesn't have: a user's own, or one that is only kept for
 * its remaining jobs. */
bool access_team_is_declared(const PolicyTeam *team);

typedef bool (*Membership)(const Caller *caller, const PolicyTeam *team);

/* The team for a new job: `wanted` if the caller may use it; if that is NULL, their only team.
 * With no policy file that is the user's own name. The caller frees the result. */
char *access_choose_team(const Caller *caller, const Policy *policy, Membership is_member,
                         const char *wanted, GError **error);
