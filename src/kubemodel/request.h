/* What a pod takes of its node, counted as the kubelet does when it admits the pod. */
#pragma once

#include "kubemodel/amounts.h"

/* A list of Amount, in order of resource. `malformed` is set to the name of a resource whose
 * quantity can't be read, and otherwise left alone. */
GArray *request_total(const json_t *pod, const char **malformed);

/* Whether this init container keeps running beside the others. */
bool request_is_sidecar(const json_t *container);
