/* The mutating webhook that routes GPU pods to us. It never refuses a pod: in any doubt the pod
 * stays as it is. The API server chooses the namespaces that it is called for. */
#pragma once

#include "kube/scope.h"
#include "kubeapi/client.h"

typedef struct Admission Admission;

/* The flags of `gpuaas serve`; all NULL if there is to be no webhook. */
typedef struct {
    const char *listen;
    const char *cert_path;
    const char *key_path;
} AdmissionOptions;

/* All of it must outlive the webhook. */
typedef struct {
    struct event_base *loop;
    KubeClient *client;
    Scope scope;
} AdmissionSpec;

bool admission_check(const AdmissionOptions *options, GError **error);

/* Listens, and logs where. */
Admission *admission_create(const AdmissionSpec *spec, const AdmissionOptions *options,
                            GError **error);
void admission_destroy(Admission *admission);
