/* The service's records, in the terms of a forecast. */
#pragma once

#include "forecast/forecast.h"
#include "service/service.h"

typedef struct {
    JobKind kind;
    Millis duration;
} Lesson;

/* Adds a Lesson, if the record has ended and says how long such a job runs. */
void estimate_inputs_note(GArray *lessons, const Record *record);
/* The Lessons of the ledger's latest jobs. The caller frees the array. */
GArray *estimate_inputs_recall(Ledger *ledger, GError **error);

/* A forecast that is yet to be run. `newcomer` may be NULL. */
Forecast *estimate_inputs_copy(const Service *service, const Record *newcomer);

/* The same for newcomers that would get the same estimate. The caller frees it. */
char *estimate_inputs_key(const Record *newcomer);
