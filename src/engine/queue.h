/* The waiting jobs, in lines of those that ask for the same. Only a line's head is ever tried, so
 * a pass costs the number of different requests rather than the number of jobs. */
#pragma once

#include "engine/state.h"

void queue_add(Engine *engine, Job *job);
void queue_remove(Engine *engine, Job *job);

/* Whether the line has failed to borrow in this round. */
bool queue_is_tried(const Engine *engine, const Line *line);

void queue_line_up(const Engine *engine, Team *team);

/* Brings it up to date, if the team has changed or a further head has waited long. */
static inline const Lineup *queue_lineup(const Engine *engine, Team *team)
{
    if (engine->now >= team->lineup.current_until)
        queue_line_up(engine, team);
    return &team->lineup;
}

/* Whether a job has waited so long. If it hasn't, the engine will look again when it has. */
bool queue_has_waited(Engine *engine, Millis queued_at, Millis span);

/* Has the job's reason looked at when the pass ends, and told if it is new. */
void queue_review_reason(Engine *engine, const Job *job);
