/* Where the API server is, how to trust it, and where our credentials come from. */
#pragma once

#include "base/error.h"

#define KUBE_SERVICE_ACCOUNT_DIR "/var/run/secrets/kubernetes.io/serviceaccount"
/* Of a token, a key or a bundle of certificates. */
#define KUBE_MOST_FILE_MIB 4

/* A program that prints an ExecCredential. */
typedef struct {
    char **command; /* the program and its arguments; NULL if there is no plugin */
    char **env;     /* NAME=VALUE, on top of ours */
    char *api_version;
    char *install_hint;
    bool wants_cluster; /* provideClusterInfo */
    bool wants_terminal;
    bool needs_terminal;
} KubePlugin;

/* Text that is absent is NULL. Paths are absolute. Nothing changes once it has been read. */
typedef struct {
    char *context;         /* NULL in a pod */
    char *namespace;       /* the context's or the pod's, else "default" */
    char *server;          /* https://HOST[:PORT][/PREFIX], with no slash at the end */
    char *tls_server_name; /* the name that the server's certificate must have, if not HOST */
    char *proxy_url;
    char *authority_pem; /* NULL: the system's authorities */

    char *token;
    char *token_file;
    char *certificate_pem;
    char *certificate_file;
    char *key_pem;
    char *key_file;
    KubePlugin plugin;
} KubeConfig;

/* Reads the file `path`; if that is NULL, the files that $KUBECONFIG lists, else ~/.kube/config.
 * A NULL `context` is the current one. With no file at all, the error is ERROR_NOT_FOUND. */
KubeConfig *kube_config_read(const char *path, const char *context, GError **error);

/* A pod's own credentials. `directory` is KUBE_SERVICE_ACCOUNT_DIR in a real pod. */
KubeConfig *kube_config_in_cluster(const char *directory, GError **error);

void kube_config_destroy(KubeConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KubeConfig, kube_config_destroy)
