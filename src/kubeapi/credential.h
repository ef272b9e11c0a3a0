/* What proves who we are, for now: tokens and certificates rotate. */
#pragma once

#include "base/units.h"
#include "kubeapi/config.h"

/* A token, a certificate with its key, both or neither. */
typedef struct {
    char *token;
    char *certificate_pem;
    char *key_pem;
    Millis lasts_ms; /* fetch it again after this long; may be NEVER */
} KubeCredential;

/* Blocks, to read files or to run the exec plugin. Any thread may call it. A plugin gets our
 * terminal only if `interactive`, and otherwise has a minute to answer. */
KubeCredential *kube_credential_fetch(const KubeConfig *config, bool interactive, GError **error);
void kube_credential_destroy(KubeCredential *credential);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KubeCredential, kube_credential_destroy)
