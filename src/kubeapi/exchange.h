/* One attempt at a request: a libcurl handle that is ready to run, and what has come back. */
#pragma once

#include "kubeapi/blocking.h"

#define KUBE_TIMEOUT_MS (30 * SECOND_MS)

typedef struct {
    CURL *handle;
    GString *received;
    struct event *on_data; /* if set, it is made active when `received` grows */

    const KubeConfig *config;
    KubeWire *wire;
    struct curl_slist *headers;
    char *problem;
    char cause[CURL_ERROR_SIZE];
} KubeExchange;

/* A new reference, or NULL if it has none. */
GBytes *kube_exchange_body(const KubeRequest *request);

/* `body` may be NULL. Only `config` must outlive the exchange. */
KubeExchange *kube_exchange_create(const KubeConfig *config, const KubeCredential *credential,
                                   KubeVerb verb, const char *path, GBytes *body,
                                   Millis timeout_ms);
void kube_exchange_destroy(KubeExchange *exchange);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KubeExchange, kube_exchange_destroy)

/* The HTTP status, or 0 if there is none yet. */
int kube_exchange_status(const KubeExchange *exchange);

/* What libcurl's result amounts to. It lasts as long as the exchange. */
KubeReply kube_exchange_reply(KubeExchange *exchange, CURLcode result);

/* The reply to a request whose path kube_path() refused. */
extern const KubeReply kube_reply_to_bad_name;
