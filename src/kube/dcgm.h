/* Asks Prometheus how busy the GPUs are, at each interval and off the loop, for service/idle.h. */
#pragma once

#include "kube/dcgm_source.h"
#include "kube/workload.h"

typedef struct Dcgm Dcgm;

/* All of it must outlive the result. */
typedef struct {
    struct event_base *loop;
    Service *service;
    const Workloads *workloads;
    const Mirror *mirror;
    const DcgmSource *source;
} DcgmSpec;

/* Once the cluster has been read. */
Dcgm *dcgm_create(const DcgmSpec *spec);
void dcgm_destroy(Dcgm *dcgm);
