/* Finds the jobs that don't use their GPUs, and warns, demotes or ends them: docs/idle.md.
 *
 * A backend brings a round of readings at each interval. Idle time is the time that readings have
 * vouched for, so nothing is ever done to a job for want of them. */
#pragma once

#include "service/service.h"

typedef struct Idle Idle;

/* What is known of some GPUs together. */
typedef struct {
    int32_t read;       /* how many have a reading */
    int32_t unread;     /* and how many have none */
    int64_t peak_milli; /* of the busiest, in thousandths of a per cent */
} Reading;

void reading_add(Reading *total, Reading more);

/* `absence` says why no readings will ever come, or is NULL; it isn't copied. */
Idle *idle_create(struct event_base *loop, Service *service, Millis interval, const char *absence);
void idle_destroy(Idle *idle);

/* Asks `gauge` about each running job that has asked for GPUs. */
void idle_take_round(Idle *idle, Reading (*gauge)(void *context, const Record *record),
                     void *context);
/* For a round that has failed. The status shows the cause until one succeeds. */
void idle_miss_round(Idle *idle, const char *cause);

/* The reading, as of now. */
Utilisation idle_utilisation(const Idle *idle, Reading reading);

/* Its team's rules, with the action that they allow on this job. */
IdleRules idle_rules_for(const Policy *policy, const Record *record);
/* How much longer it has to stay idle until that action, or NEVER. */
Millis idle_time_left(const Policy *policy, const Record *record);
