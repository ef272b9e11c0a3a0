/* Who has signed in to the dashboard, and the codes by which they may. Only the hash of a secret is
 * kept. Sessions are also in a file, and so outlive a restart; codes don't. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct Logins Logins;

typedef enum {
    LOGIN_CODE,
    LOGIN_SESSION,
} LoginKind;

typedef struct {
    LoginKind kind;
    char *hash;
    char *user;
    json_t *identity; /* by which the backend knows them again */
    Millis expires_at;
} Login;

/* A file that can't be read is logged, and everyone signs in again. */
Logins *logins_open(const char *path);
void logins_close(Logins *logins);

/* Returns the secret, which the caller frees. If the user has too many, their oldest ends. */
char *logins_add(Logins *logins, LoginKind kind, const char *user, json_t *identity,
                 Millis expires_at, GError **error);

/* Whether it has the form of a session's secret, and so is for nobody else to judge. */
bool logins_is_session_token(const char *secret);
/* NULL if it is unknown or has expired. It lasts until the next change. */
const Login *logins_find(const Logins *logins, LoginKind kind, const char *secret);
bool logins_is_live(const Logins *logins, const char *hash);

/* Both return how many sessions have ended. The second takes the user's codes too. */
int logins_end(Logins *logins, const char *hash);
int logins_end_user(Logins *logins, const char *user);
