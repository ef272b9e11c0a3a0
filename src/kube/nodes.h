/* Keeps the service's inventory like the mirror's nodes. */
#pragma once

#include "kubemodel/mirror.h"
#include "service/service.h"

typedef struct Nodes Nodes;

Nodes *nodes_create(Service *service, const Mirror *mirror);
void nodes_destroy(Nodes *nodes);

/* Returns whether the inventory has changed. */
bool nodes_report(Nodes *nodes, const MirrorChanges *changes);

/* A pod that we have bound is no longer pending. A node that fails several in a row without running
 * them is closed for a while. */
void nodes_note_admission(Nodes *nodes, const KubePod *pod);
