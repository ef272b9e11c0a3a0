/* Callers are Unix users, and belong to teams by their names and groups. */
#pragma once

#include "service/access.h"
#include "service/http.h"

/* The admin is the user that the service runs as; unless that is root, nobody else is served.
 * May block on a directory server. */
bool accounts_identify(const HttpPeer *peer, Caller *caller, GError **error);
/* The same for a caller whose `identity` that has set before. No process vouches for their groups,
 * so only the user database's count. */
bool accounts_recognise(Caller *caller, GError **error);

bool accounts_is_member(const Caller *caller, const PolicyTeam *team);

/* The user's name, or else the number. May block too. */
char *accounts_name(uid_t uid);
