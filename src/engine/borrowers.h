/* Lends what is idle, in fair order. */
#pragma once

#include "engine/state.h"

/* Starts one job, or gives it a claim or a hold; false if none can have any. It stops at one
 * because each changes whose turn it is, and may give an owner something to do first. */
bool borrowers_serve(Engine *engine);

/* These two are part of the caller's turn. The first tries every way in which a job may borrow, and
 * the second serves one waiting job that would preempt this one as soon as it started. */
bool borrowers_try(Engine *engine, Job *job);
bool borrowers_serve_ahead_of(Engine *engine, const Job *job);
