/* Why a waiting command is kept out of the queue: someone holds it, or it follows other jobs. */
#pragma once

#include "service/roster.h"

/* Sets the record's `demand.hold` and its code from its BatchState, or clears them. */
void batch_hold_refresh(const Roster *roster, Record *record);
