/* Follows the policy in a file or a ConfigMap. */
#pragma once

#include "kube/events.h"
#include "policy/policy.h"

typedef struct PolicySource PolicySource;

/* All of it must outlive the source. Either `path` or `config_map` is NULL. */
typedef struct {
    struct event_base *loop;
    KubeClient *client;
    Events *events;
    const char *path;
    const char *text; /* of that file, from which the caller has its first policy */
    const char *namespace;
    const char *config_map;
    const char *spare_path; /* where the ConfigMap's last good policy outlasts a restart */

    /* Each comes from the loop. The first hands the policy over, with its author if it has one. */
    void (*on_policy)(void *context, Policy *policy, const char *author);
    void (*on_fault)(void *context, const char *fault);
    void *context;
} PolicySourceSpec;

/* The text of a policy file, which the caller frees. */
char *policy_source_read(const char *path, GError **error);

PolicySource *policy_source_create(const PolicySourceSpec *spec);
void policy_source_destroy(PolicySource *source);

/* Like policy_parse(), but refuses what a cluster can't do. */
Policy *policy_source_parse(const char *name, const char *text, GError **error);
