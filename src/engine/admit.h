/* Finds the jobs that can never run. It judges by the hardware that is installed, healthy or not,
 * and refuses only what is certain. */
#pragma once

#include "engine/state.h"

/* REASON_NONE if the job could run in one of its pools. */
Reason admit_check(const Engine *engine, const Job *job);
Reason admit_check_in(const Engine *engine, const Job *job, const Pool *pool);
