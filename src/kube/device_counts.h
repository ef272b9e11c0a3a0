/* A job asks for one number of GPUs, but claims may accept several. The engine is asked about each
 * in turn, so that quotas, gangs and preemption all have their say. */
#pragma once

#include "kubemodel/mirror.h"
#include "service/service.h"

typedef struct {
    int64_t gpus; /* for each pod */
    guint chance; /* a digest of what speaks for it; 0 if nothing does */
    Millis at;
} CountTrial;

/* All zero at first. */
typedef struct {
    bool is_asking;
    CountTrial asked;
    CountTrial failed[MOST_POD_COUNTS]; /* `at` is 0 in those that are unused */
} CountTrials;

struct Workload;

/* Gives the first `count` pending members the pods that ask for the number which is due. Only the
 * team and the terms of `seen` are read. */
void device_counts_choose(struct Workload *workload, guint count, const Record *seen,
                          const Service *service, Mirror *mirror);

/* After a pass. If the job has got nowhere, it is touched so that the next number is tried. */
void device_counts_note_outcome(struct Workload *workload, const Service *service);
