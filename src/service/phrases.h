/* The parts of a message that differ between a process, which has flags, and a pod, which has
 * labels. */
#pragma once

#include "ledger/record.h"

typedef struct {
    const char *cannot_run; /* before the cause */
    const char *use_other_team;
    /* To avoid borrowing. */
    const char *use_other_class;
    const char *use_owning_team;
    const char *use_protected_class;
    /* After the way in which it ended. */
    const char *no_exit_status;
} Phrases;

const Phrases *phrases_for(const Record *record);

/* Why a preempted job has ended, and how to have it wait instead. */
const char *phrases_not_retried(const Record *record);

/* A message that the format continues: "job 7 ". */
G_GNUC_PRINTF(2, 0)
char *phrases_about_job(const Record *record, const char *format, va_list arguments);
