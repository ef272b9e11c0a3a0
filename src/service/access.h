/* Who may see or do what, as in docs/isolation.md. The backend says who the caller is. */
#pragma once

#include "service/rights.h"
#include "service/service.h"

typedef struct Caller Caller;

typedef bool (*Membership)(const Caller *caller, const PolicyTeam *team);

struct Caller {
    char *user;
    GStrv groups;
    bool admin; /* may act for any team and on any job */

    const Service *service; /* whose policy says who belongs to a team, and who leads it */
    Membership is_member;   /* NULL where there are rights */

    /* Where the namespace of a job decides, and not who submitted it; else NULL. */
    Rights *rights;

    json_t *identity; /* all that the backend needs to look them up again; or NULL */
};

void access_clear_caller(Caller *caller);

/* Whether the functions below have refused something only because it has yet to be looked up. */
bool access_is_in_doubt(const Caller *caller);

bool access_is_admin(const Caller *caller);
/* `verb` is such as "pause preemption". */
bool access_check_admin(const Caller *caller, const char *verb, GError **error);

/* Whether the caller is a member or a lead. Where there are rights, whoever sees it is. */
bool access_is_of_team(const Caller *caller, const char *team);
/* Whether the caller may see all that concerns the team: each of its jobs, and its users. */
bool access_sees_team(const Caller *caller, const char *team);
/* As access_sees(), for what is left of a job in a log or a sum. Any of the three may be NULL. */
bool access_sees_work(const Caller *caller, const char *team, const char *user,
                      const char *namespace);

/* Whether the caller may know more of the job than its team. */
bool access_sees(const Caller *caller, const Record *record);
bool access_sees_command(const Caller *caller, const Record *record);
/* Like ledger_job(), but a job that the caller may not know of does not exist. */
Record *access_find_job(const Caller *caller, Ledger *ledger, JobId id, GError **error);

/* Whether the caller may change the job. `verb` is such as "cancel". */
bool access_check(const Caller *caller, const Record *record, const char *verb, GError **error);
bool access_check_log(const Caller *caller, const Record *record, GError **error);

/* False for a team that the policy file doesn't have: a user's own, or one that is only kept for
 * its remaining jobs. */
bool access_team_is_declared(const PolicyTeam *team);
