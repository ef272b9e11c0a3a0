/* Which resources are GPUs, and what a node's labels say of them. */
#pragma once

#include "kubemodel/node.h"

bool gpus_is_resource(const char *resource);

/* KubeNode.gpus, from the node's labels and its two lists of Amount. */
GArray *gpus_describe(const Labels *labels, const GArray *capacity, const GArray *allocatable);
