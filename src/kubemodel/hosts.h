/* Keeps the mirror's account of which pods are on which nodes. */
#pragma once

#include "kubemodel/state.h"

void hosts_init(Mirror *mirror);
void hosts_clear(Mirror *mirror);

/* `node` replaces `old`; one of them may be NULL. */
void hosts_replace_node(Mirror *mirror, const KubeNode *old, const KubeNode *node);

/* Takes the pod over. */
Resident *resident_create(KubePod *pod);
void resident_destroy(Resident *resident);

/* `resident` replaces `old`, and inherits what we decided for it; one of them may be NULL. */
void hosts_replace_resident(Mirror *mirror, Resident *old, Resident *resident);

/* Something other than its Node bears on what the engine is told of it. */
void hosts_note_inventory(Mirror *mirror, const char *name);
