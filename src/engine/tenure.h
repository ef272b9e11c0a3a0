/* Which of a team's cells a job may enter, while some of them end with a booking. Like cells are
 * interchangeable, so this goes by how many of each size there are. */
#pragma once

#include "engine/state.h"

/* A protected job must outlast every booking, and a keeper those before its own. Jobs behind a
 * protected one that waits for the team's own cells get only the booked ones. */
bool tenure_allows(const Engine *engine, const Cell *cell, const Job *job);
