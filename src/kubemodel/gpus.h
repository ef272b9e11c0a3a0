/* Which resources are GPUs, and what a node's labels say of them. */
#pragma once

#include "kubemodel/node.h"

bool gpus_is_resource(const char *resource);

/* KubeNode.plugin_gpus, from the node's labels and its two lists of Amount. */
GArray *gpus_describe(const Labels *labels, const GArray *capacity, const GArray *allocatable);

/* An empty array of KubeGpus, which takes its own references to the strings of those added. */
GArray *gpus_create(void);
void gpus_add(GArray *groups, KubeGpus group);

/* The group of the GPU at this position among them all, or NULL. */
const KubeGpus *gpus_at(const GArray *groups, int32_t position);
