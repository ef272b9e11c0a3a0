/* Taints and tolerations, as lists (see field.h) whose strings are interned. */
#pragma once

#include "kubemodel/field.h"

typedef struct {
    const char *key;
    const char *value;
    const char *effect;
    bool any_value; /* a toleration's operator is Exists */
} Taint;

/* Only those that keep pods away. */
GArray *taints_read(const json_t *array);
GArray *tolerations_read(const json_t *array);

/* The key of the first taint that is not tolerated, or NULL. With `lasting_only`, the taints that
 * Kubernetes puts on a node for its present condition are passed over. */
const char *taints_untolerated(const GArray *taints, const GArray *tolerations, bool lasting_only);
