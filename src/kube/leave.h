/* The way back: takes our marks off every pod, once the service has been stopped. */
#pragma once

#include "base/error.h"

typedef struct {
    void (*on_wait)(int seconds); /* the caller's: a Lease has yet to run out */
    int cleaned;
    int seen_off; /* their preemption had begun, and has been finished */
    int resumed;  /* RayJobs that we had suspended */
    int pending;  /* they still name us, and need a scheduler */
} Leaving;

/* A NULL `kubeconfig` is kubectl's. It can be run again. */
bool kube_leave(const char *kubeconfig, Leaving *leaving, GError **error);
