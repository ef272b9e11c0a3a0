/* Node affinity, of pods and of volumes: a list (see field.h) of terms, any one of which will do.
 * Where there is no list, every node will. */
#pragma once

#include "kubemodel/node.h"

/* From an object with nodeSelectorTerms, or NULL. */
GArray *node_terms_read(const json_t *node_selector);

/* From a StorageClass's allowedTopologies. */
GArray *node_terms_read_topologies(const json_t *array);

bool node_terms_match(const GArray *terms, const KubeNode *node);
