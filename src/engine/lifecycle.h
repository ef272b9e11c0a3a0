/* Moves jobs between phases, and records the decisions that say so. None of this can be undone,
 * so it happens only once a plan is final.
 *
 *     queued ──► claiming ──► running ──► stopping ──► queued
 *        └────────────────────────┘
 */
#pragma once

#include "engine/state.h"

/* Puts the job in a phase and in that phase's lists, or takes it out of them. Neither touches
 * space or usage. */
void lifecycle_enter(Engine *engine, Job *job, Phase phase);
void lifecycle_leave(Engine *engine, Job *job);

/* Takes the job out of its phase, and frees all that it has. */
void lifecycle_release(Engine *engine, Job *job);

/* The job must be counted and, to start, have taken its place `now` as well. */
void lifecycle_claim(Engine *engine, Job *job, Reason reason);
void lifecycle_start(Engine *engine, Job *job);

void lifecycle_drop_claim(Engine *engine, Job *job);
void lifecycle_drop_claims_on(Engine *engine, const Node *node);

/* The victim must have been lifted. `reason` has its deadline, and `setbacks` are the claimant's.
 */
void lifecycle_give_notice(Engine *engine, Job *victim, Reason reason, int setbacks);

/* Makes a promotion or demotion known. */
void lifecycle_change_tier(Engine *engine, Job *job, Reason reason);

void lifecycle_tell(Engine *engine, DecisionKind kind, const Job *job, Reason reason);
