/* One run of a job, from the decision to start it until its last pod has left. */
#pragma once

#include "kube/workload.h"

#define RUN_DELETED "deleted" /* the reason of a stop that someone else has begun */

/* What the pods of a job that is stopping need from us. */
typedef enum {
    STOP_BY_ITSELF,
    STOP_FOR_GOOD, /* delete them */
    STOP_SAFELY,   /* evict them so that they come back at no cost */
} StopKind;

StopKind run_stop_kind(const Record *record);

/* The job has been started: its chosen members take the places in its record. */
void run_begin(Workload *workload, const Record *record, Mirror *mirror);

/* After a restart. A pod that is missing went while we were away. */
void run_note_missing(Workload *workload);
void run_resume(Workload *workload, Service *service, Mirror *mirror);

/* For a job that was found running: finishes a preemption that the ledger has forgotten. */
void run_honour_notice(Workload *workload, Service *service);

/* Lets go of the placed members that have left or won't be bound, and if none remains ends the
 * run: at once, or for a broken gang as its replacements arrive. */
void run_release(Workload *workload, Service *service, Mirror *mirror);

/* Gives the job its notice. `reason` is a stable name. */
void run_stop(const Workload *workload, Service *service, const char *reason, const char *why);

/* Stops a run that can't or may not go on. */
void run_supervise(Workload *workload, Service *service, const Mirror *mirror);

/* Keeps its place in line for a while, for pods that have yet to be made. */
void run_keep_place(Workload *workload);
