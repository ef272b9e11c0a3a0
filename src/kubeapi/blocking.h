/* Requests to the API server for a command, which can afford to wait. */
#pragma once

#include <curl/curl.h>

#include "kubeapi/credential.h"
#include "kubeapi/request.h"

/* Sends the request once, and returns the body of a 2xx reply as a new reference. Otherwise the
 * error is ERROR_DENIED for 401 and 403, ERROR_NOT_FOUND for 404, or ERROR_FAILED. */
json_t *kube_ask(const KubeConfig *config, const KubeCredential *credential,
                 const KubeRequest *request, GError **error);

/* For a caller that drives libcurl itself. */
typedef struct KubeWire KubeWire;

/* Sets the handle's URL (the server's, plus `path`), trust, proxy and credential. It leaves the
 * method, headers and body alone. The result must outlive the transfer. */
KubeWire *kube_wire_create(CURL *handle, const KubeConfig *config, const KubeCredential *credential,
                           const char *path);
void kube_wire_destroy(KubeWire *wire);
