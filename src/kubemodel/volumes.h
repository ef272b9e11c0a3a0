/* Whether a pod's claims can be mounted on a node. */
#pragma once

#include "kubemodel/question.h"
#include "kubemodel/storage.h"

/* What is to become of a claim that waits for its first pod. Strings are interned. */
typedef struct {
    const char *pod_uid;
    const char *claim_key;
    const char *volume; /* set aside for it; NULL if one is to be provisioned */
    const char *node;   /* where */
    bool refused;       /* the provisioner gave up on that node */
} Hold;

Objection volumes_check(const Question *question);

/* Finds each of the pod's claims its volume on the node, given the list of earlier `holds`, and
 * adds to that list. */
Objection volumes_plan(Mirror *mirror, const KubePod *pod, const KubeNode *node, GArray **holds);

/* ---- holds.c: the Holds of assumed pods ---- */

void volumes_set_aside(Mirror *mirror, const Resident *resident);
void volumes_let_go(Mirror *mirror, const KubePod *pod);

/* `claim` replaces `old`; one of them may be NULL. */
void volumes_replace_claim(Mirror *mirror, const char *key, const Claim *old, const Claim *claim);
