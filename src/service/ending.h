/* How one run of a job came to its end, as a backend reports it. */
#pragma once

#include "ledger/record.h"

typedef enum {
    OUTCOME_EXITED,     /* by itself, before any notice reached it */
    OUTCOME_STOPPED,    /* after notice, whatever its exit status */
    OUTCOME_TIME_LIMIT, /* ended at its time limit */
    OUTCOME_UNSTARTED,  /* the command never began, so it can safely be started again */
    OUTCOME_REBOOTED,   /* the machine went down under it */
    OUTCOME_LOST,       /* it is gone, and nobody saw how */
    OUTCOME_DELETED,    /* someone else took its pods away */
} Outcome;

typedef struct {
    Outcome outcome;
    int exit_status; /* or NO_EXIT_STATUS */
    Millis at;
    bool out_of_memory; /* the kernel has killed one of its processes for that */
    bool is_estimated;  /* set by the service: nobody saw when it was */
} Ending;

static inline bool ending_is_unseen(Ending ending)
{
    return ending.outcome == OUTCOME_LOST || ending.outcome == OUTCOME_REBOOTED;
}
