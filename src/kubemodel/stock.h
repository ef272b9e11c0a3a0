/* Which devices each node has, going by the slices of each pool's latest generation. */
#pragma once

#include "kubemodel/device.h"
#include "kubemodel/node.h"

typedef struct Stock Stock;

Stock *stock_create(void);
void stock_destroy(Stock *stock);

/* One of the two may be NULL. Slices are borrowed until they are replaced. Adds the names of the
 * nodes whose devices may have changed to a list. */
void stock_replace_slice(Stock *stock, const Slice *old, const Slice *slice, GArray **nodes);

/* Of Device; never NULL. "" has those that belong to no one node. */
const GPtrArray *stock_on(const Stock *stock, const char *node);
/* NULL if there is none. */
const Device *stock_find(const Stock *stock, const char *id);
bool stock_is_empty(const Stock *stock);

/* KubeNode.gpus: those of its device plugins, and those in its slices. */
GArray *stock_gpus(const Stock *stock, const KubeNode *node);
