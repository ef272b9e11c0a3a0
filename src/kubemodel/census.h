/* Where the pods are that one constraint cares about. Taken when first needed after a change, so
 * that each node then costs a few look-ups. Who is leaving and arriving is left to the question. */
#pragma once

#include "kubemodel/question.h"

/* A domain is the nodes that have one value of one label. */
typedef struct {
    GHashTable *residents; /* from a Label to a GPtrArray of them; NULL while there are none */
    GArray *keys;          /* a list of the Labels' keys */
} Domains;

typedef struct Census {
    uint64_t generation;
    Domains attracting; /* the pods that match all its affinity terms */
    Domains avoided;    /* those that match one of its anti-affinity terms */
    Domains repelling;  /* those whose anti-affinity matches it */
    bool may_be_repelled_by_arrivals;
    GArray *spreads; /* a list of Domains, one for each Spread, with the empty domains too */
} Census;

/* It belongs to the constraint, and is good until the mirror changes. */
const Census *census_of(const Mirror *mirror, Constraint *constraint);
void census_destroy(Census *census);

/* The Residents in the node's domain by this key, or NULL. */
const GPtrArray *domains_at(const Domains *domains, const char *key, const KubeNode *node);

/* `labels` stand for the pod's own. */
bool term_matches(const Mirror *mirror, const PodTerm *term, const KubePod *pod,
                  const Labels *labels);
bool terms_all_match(const Mirror *mirror, const GArray *terms, const KubePod *pod,
                     const Labels *labels);

/* Whether a spread counts this node and the pods on it. */
bool spread_includes(const Spread *spread, const PodNeeds *needs, const Host *host);
