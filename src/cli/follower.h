/* Keeps up with one job across restarts of the service, and tells its user the news on stderr. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "engine/types.h"

typedef struct {
    JobId id;
    json_t *job;        /* as last heard */
    size_t starts;      /* how often the service has started it */
    int failures;       /* in a row, to reach the service */
    json_t *told;       /* the explanation of this wait that was last shown, or NULL */
    int64_t asks_at_us; /* when to ask for the next */
    int64_t pause_us;   /* before the one after that */
} Follower;

/* Starts from the answer to its submission. */
void follower_init(Follower *follower, json_t *job);
void follower_clear(Follower *follower);

/* Returns when there is news, after a while, or once `interrupt` is readable. It is no error that
 * the service is down, but it is that the service doesn't know the job. */
bool follower_wait(Follower *follower, int interrupt, GError **error);

/* Cancels the job, and says so. False if the service couldn't be told. */
bool follower_withdraw(const Follower *follower);
