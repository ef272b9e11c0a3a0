/* Fair shares of what is borrowed. Two teams are compared where their branches of the tree part,
 * so a family gains nothing by having many members. */
#pragma once

#include "engine/state.h"

/* Adds (+1) or removes (-1) a job for its user and, if it borrows, its team. Goes on the trail. */
void share_add(Engine *engine, const Job *job, int sign);

/* What so many GPUs count for in this pool, and what the job does. */
int64_t share_of_gpus(int64_t gpu_milli, const Pool *pool);
int64_t share_of_job(const Job *job, const Pool *pool);

/* Present plus recent, once share_fade() has brought that up to now. */
double share_total(const Share *share);
void share_fade(const Engine *engine, Share *share);

/* Sorts teams that have jobs waiting: least present plus recent borrowing for the weight first. */
void share_sort(Engine *engine, GPtrArray *teams);

/* The depth of the nearest family whose idle guarantee would cover the job, or 0 if there is
 * none. Deeper goes first. */
int share_first_call(const Engine *engine, const Job *job);

/* How much of `other`'s side may be taken for the job in this pool, before that side would have
 * less for its weight than the job's. `side`, unless NULL, is set to that side. */
int64_t share_excess(const Job *job, const Pool *pool, const Team *other, const Share **side);
