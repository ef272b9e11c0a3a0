/* The ConfigMap kube-public/gpuaas, which tells kubectl-gpuaas where the service is. The chart
 * writes the name of its Service there, and the service the address that it listens on. */
#pragma once

#include "kubeapi/client.h"
#include "service/tcp.h"
#include "service/tls.h"

#define SIGNPOST_COLLECTION "/api/v1/namespaces/kube-public/configmaps"
#define SIGNPOST_NAME "gpuaas"
#define SIGNPOST_PATH SIGNPOST_COLLECTION "/" SIGNPOST_NAME

/* The chart's keys: the Service, as the API server's proxy names it (https:NAME:PORT). */
#define SIGNPOST_NAMESPACE "namespace"
#define SIGNPOST_SERVICE "service"
/* The service's keys. */
#define SIGNPOST_URL "url"
#define SIGNPOST_KEY_DIGEST "public-key-sha256" /* if the URL is https */
#define SIGNPOST_HOST "host"                    /* if the URL works only on that machine */

typedef struct Signpost Signpost;

/* Writes the service's keys, and keeps them right. `tls` may be NULL, and must outlive it. */
Signpost *signpost_create(struct event_base *loop, KubeClient *client, const TcpListener *listener,
                          const Tls *tls);
void signpost_destroy(Signpost *signpost);
