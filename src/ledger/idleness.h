/* How a job uses its GPUs; service/idle.h keeps it up to date. */
#pragma once

#include "policy/idle.h"

typedef struct {
    int64_t milli;   /* thousandths of a per cent */
    Millis stale_at; /* it is unknown from then on */
} Utilisation;

typedef enum {
    IDLE_UNNOTICED,
    IDLE_WARNED,
    IDLE_DEMOTED,
} IdleStage;

typedef struct {
    IdleStage stage;
    bool was_demoted; /* and hasn't been guaranteed since */

    /* The rest isn't stored, since nobody watches while the service is down. */
    Utilisation utilisation; /* of its busiest GPU */
    Millis ms;               /* for which it has been seen idle */
    Millis judged_at;        /* when it was last seen idle or busy; 0 at first */
    bool is_counting;        /* the last round found it idle */
    IdleAction warned_of;
    Millis warned_after; /* `ms` at that warning */
} IdleState;
