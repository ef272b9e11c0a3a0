/* How much each team has waiting, kept up to date so that nobody has to go through the queue. */
#pragma once

#include "ledger/record.h"

typedef struct WaitingTally WaitingTally;

WaitingTally *waiting_tally_create(void);
void waiting_tally_destroy(WaitingTally *tally);

/* After each change of a record. */
void waiting_tally_follow(WaitingTally *tally, const Record *record);

typedef struct {
    int64_t jobs; /* an elastic one counts once with its extras */
    int64_t gpu_milli;
} TeamWaiting;

TeamWaiting waiting_tally_of_team(const WaitingTally *tally, const char *team);
