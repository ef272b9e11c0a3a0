/* The supervisors of one run of a job, one for each replica: watches them, gives them notice, and
 * makes one ending of theirs. */
#pragma once

#include "local/cgroup.h"
#include "service/ending.h"
#include "service/state_dir.h"
#include "service/workers.h"

typedef struct Crew Crew;

typedef struct {
    struct event_base *loop;
    Workers *workers;
    const StateDir *state;
    JobId job;
    uid_t uid;
    /* Nothing is left of one or more replicas. It may destroy the crew. */
    void (*on_departure)(void *context);
    void *context;
    const CgroupHome *cgroups;
} CrewSpec;

Crew *crew_create(CrewSpec spec);
void crew_destroy(Crew *crew);

/* The next replica's. Takes over `line`, by which it awaits release; or -1. */
void crew_add(Crew *crew, ProcessId supervisor, int line);
/* ProcessIds, by replica. */
const GArray *crew_supervisors(const Crew *crew);
/* By replica, and closed when the array is freed. NULL unless the supervisors await release. */
GArray *crew_take_lines(Crew *crew);

/* Notices departures now, without waiting for the loop. */
void crew_look(Crew *crew);

/* Those that await release leave without it. */
void crew_give_notice(Crew *crew, Millis deadline);
/* Whether a replica is still there that no notice has reached. */
bool crew_lacks_notice(const Crew *crew);
/* Puts the time limit off until `end`. Follow it with crew_sweep_after(). */
void crew_extend(Crew *crew, Millis end);
/* Whatever is left shortly after this time is killed. */
void crew_sweep_after(Crew *crew, Millis time);

bool crew_is_gone(const Crew *crew);
/* Of a crew that is gone: whether any replica's command was run. */
bool crew_has_begun(const Crew *crew);
/* The first replica that has ended in any way but success, or NO_ID. */
int32_t crew_find_failure(const Crew *crew);

/* For a crew that is gone: the first failure, if there was one, at the time of the last departure.
 * Unless the job had notice, a replica that was stopped has only followed another. */
Ending crew_ending(const Crew *crew, bool job_had_notice);
