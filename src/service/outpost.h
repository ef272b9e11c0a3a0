/* A child process that talks TCP for the service, so that root never does. It is this same program
 * with a command of its own. The two exchange JSON objects, one on a line, over the child's stdin.
 * It is started again if it dies, and ends when the service does. */
#pragma once

#include <event2/event.h>

#include "base/error.h"
#include "base/json.h"

typedef struct Outpost Outpost;

enum {
    OUTPOST_PASSED_FD = 3
};

/* The callbacks may be NULL. */
typedef struct {
    const char *command;
    int passed;                      /* becomes OUTPOST_PASSED_FD; or -1 */
    void (*on_start)(void *context); /* each time: what was sent before is lost */
    void (*on_message)(void *context, const json_t *message);
    void *context;
} OutpostSpec;

/* It starts once the loop runs. */
Outpost *outpost_create(struct event_base *loop, OutpostSpec spec);
void outpost_destroy(Outpost *outpost);
void outpost_restart(Outpost *outpost);
/* Never blocks. While the child is down, the message is dropped. */
void outpost_send(Outpost *outpost, const json_t *message);

/* ---- The child's side ---- */

/* Takes on the service's way of logging. */
bool outpost_join(GError **error);
/* Root becomes the account `gpuaas`, or without one `nobody`. Anyone else stays who they are. */
bool outpost_drop_privilege(GError **error);
/* Blocks. NULL once the service has gone. */
json_t *outpost_receive(void);
/* From any thread. */
void outpost_reply(const json_t *message);
