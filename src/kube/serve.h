/* The service as a cluster's scheduler. */
#pragma once

#include "kube/admission.h"
#include "kube/dcgm_source.h"
#include "kubeauth/front.h"

#define LEASE_NAME "gpuaas"

/* The flags of `gpuaas serve`; text is NULL if it wasn't given. */
typedef struct {
    const char *state_path;
    const char *policy_path;
    const char *policy_config_map;
    const char *kubeconfig; /* NULL: the pod's own credentials */
    const char *namespace;
    const char *node_selector;
    const char *namespaces; /* patterns, with commas between */
    const char *old_names;  /* of schedulers, likewise */
    ListenOptions front;
    ProxyOptions proxy;
    DcgmOptions dcgm;
    AdmissionOptions admission;
    bool only_watches;
} KubeOptions;

/* Serves until SIGTERM or SIGINT, or until the Lease is lost. Pods keep running after that. */
bool kube_serve(const KubeOptions *options, GError **error);
