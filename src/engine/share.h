/* Fair shares of what is borrowed. Two teams are compared where their branches of the tree part,
 * so a family gains nothing by having many members. */
#pragma once

#include "engine/state.h"

/* Goes on the trail. */
void share_add(Engine *engine, const Job *job, int64_t milli);

/* Sorts teams that have jobs waiting: least present plus recent borrowing for the weight first. */
void share_sort(Engine *engine, GPtrArray *teams);

/* The depth of the nearest family whose idle guarantee would cover the job, or 0 if there is
 * none. Deeper goes first. */
int share_first_call(const Engine *engine, const Job *job);

/* How much of `other`'s side may be taken for the job, before that side would have less for its
 * weight than the job's. `side`, unless NULL, is set to that side. */
int64_t share_excess(const Job *job, const Team *other, const Share **side);
