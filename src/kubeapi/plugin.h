/* Runs a kubeconfig's exec plugin. */
#pragma once

#include "kubeapi/credential.h"

/* Blocks, and fills in the credential. */
bool kube_plugin_run(const KubeConfig *config, bool interactive, KubeCredential *credential,
                     GError **error);
