/* The users of a team, where it matters who they are: under a user limit, or where the user who
 * has had least goes first. */
#pragma once

#include "engine/state.h"

GHashTable *members_create(void);

/* Sets Job.member, which is NULL where it doesn't matter. */
void members_find(const Engine *engine, Job *job);

/* For a new policy or more pools. Nothing may be charged or queued meanwhile. */
void members_reset(const Engine *engine, Team *team);

/* Brings the users' places in line up to date with what they have had. */
void members_rank(Engine *engine, Team *team);

/* Gives the team of a copied engine the same users, with their past and their places. */
void members_copy(const Engine *engine, Team *to, const Team *from);
