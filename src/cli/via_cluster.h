/* The way to the service of a Kubernetes cluster: straight to the address that it publishes, or
 * else through the API server's proxy. The user's credential goes to the API server alone, and the
 * service is shown a ticket. */
#pragma once

#include "base/error.h"
#include "cli/transfer.h"

typedef struct ViaCluster ViaCluster;

/* Finds a way on which the service is ready. The arguments are those of kube_config_read(). */
ViaCluster *via_cluster_create(const char *kubeconfig, const char *context, GError **error);
void via_cluster_destroy(ViaCluster *via);

/* Whether it got an answer. There is no error if it was interrupted. */
bool via_cluster_send(ViaCluster *via, Transfer *transfer, GError **error);

/* As client_port_forward(). */
char *via_cluster_port_forward(const ViaCluster *via, int port);
