/* What the lines of many teams ask for alike. A lack of room refuses them all for the same reason,
 * so a backlog costs one try for each request, and not one for each line. */
#pragma once

#include "engine/state.h"

/* What has been found in one turn: see Engine.turn. */
typedef struct {
    Turn found_no_free_room;
    Turn found_no_room_by_yielding;
    bool is_barred; /* from borrowing in any way */
    Reason refusal;
} Findings;

struct Request {
    Findings findings;
    GBytes *key;
    size_t line_count;
};

/* For Engine.requests. */
GHashTable *request_create_table(void);

/* NULL if where the job fits depends on more than what it asks for. Each needs a release. */
Request *request_acquire(Engine *engine, const Job *job);
void request_release(Engine *engine, Request *request);

/* Whether a policy could refuse the team's jobs room that another team's would get. */
bool request_depends_on_team(const Engine *engine, const Team *team);
