/* Callers in a browser: how they are known, and what they may do. docs/dashboard-access.md */
#pragma once

#include "service/api.h"

#define SIGN_IN_PATH "/api/v1/session"
#define SIGN_IN_AGAIN "your session has ended; sign in again with 'gpuaas web'"

/* Knows the caller by a code or a session, and leaves any other to the backend. Ends in one
 * api_resume(). */
void sign_in_identify(const ApiBackend *backend, const Route *route, Call *call);

/* For a caller who is known. A browser may read, cancel and sign out. */
bool sign_in_admit(const Route *route, const Call *call, GError **error);

/* Whether the call came with a session, which has ended since. */
bool sign_in_has_lapsed(const Call *call);

void sign_in_clear(Visit *visit);
