/* What the lines of many teams ask for alike. A lack of room refuses them all, so a backlog costs
 * at most one try for each request, and not one for each line. */
#pragma once

#include "engine/state.h"

/* The last turn in which each was found: see Engine.turn. They hold whatever a team's policy. */
typedef struct {
    Turn no_free_room;
    Turn no_room_by_yielding;
    Turn no_room_for_one; /* replica, even by yielding */
} Findings;

struct Request {
    Turn sifted;
    Findings findings;
    Job *sample; /* has no replicas, and its team means nothing */
    size_t slot;
    Refusal refusal; /* of the teams that no policy sets apart */
    GBytes *key;
    size_t line_count;
};

/* The slot of the lines that have no request. */
#define NO_REQUEST_SLOT 0

static inline void request_set_add(RequestSet *set, size_t slot)
{
    set->words[slot / 64] |= (uint64_t)1 << slot % 64;
}

/* For Engine.requests. */
GHashTable *request_create_table(void);

/* NULL if where the job fits depends on more than what it asks for. Each needs a release. */
Request *request_acquire(Engine *engine, const Job *job);
void request_release(Engine *engine, Request *request);

/* What tries have found in this turn, and what the sieves show without one. */
Findings *request_findings(const Engine *engine, Request *request);

/* Whether a policy could refuse the team's jobs room that another team's would get. */
bool request_depends_on_team(const Engine *engine, const Team *team);
