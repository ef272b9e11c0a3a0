/* Ties the extras of an elastic job to its core: see JobSpec.is_extra. */
#pragma once

#include "engine/state.h"

/* NULL unless the job is an extra, and its core runs. */
const Job *elastic_running_core(const Engine *engine, const Job *job);

/* Both are true for a job that is no extra. */
bool elastic_may_run_in(const Engine *engine, const Job *job, const Pool *pool);
bool elastic_may_own(const Engine *engine, const Job *job);

bool elastic_has_waiting_extras(const Team *team);

/* For a core that has just been given notice. */
void elastic_stop_extras(Engine *engine, const Job *core, int setbacks);

/* Demotes the team's running extras whose cores are no longer guaranteed. */
void elastic_follow_cores(Engine *engine, const Team *team);
