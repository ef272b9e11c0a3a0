/* A backend's newer description of a job: how it differs from the record, and taking it in. */
#pragma once

#include "ledger/record.h"

typedef struct {
    bool stored; /* something that the ledger keeps */
    bool asked;  /* its terms, or the size of a job that is in the queue */
    bool rank;   /* class or priority */
    bool costly;
    bool shape; /* anything else that the engine knows */
} Revision;

/* Brings what was asked for, the demand and the handle up to date; for a job that has GPUs, its
 * nodes too. What `seen` is left with is only fit to be destroyed. */
Revision revision_apply(Record *record, Record *seen);
