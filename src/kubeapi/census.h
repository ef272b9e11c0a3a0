/* Which objects an informer's owner has been told of. It passes on only what is news, and finds
 * the deletions that a new list implies. */
#pragma once

#include "kubeapi/informer.h"

typedef struct KubeCensus KubeCensus;

/* Keeps the spec's `changed`, `deleted` and `context`. */
KubeCensus *kube_census_create(const KubeInformerSpec *spec);
void kube_census_destroy(KubeCensus *census);

void kube_census_see(KubeCensus *census, json_t *object);
void kube_census_see_deleted(KubeCensus *census, json_t *object);

/* Whatever is not seen between these two has been deleted. A count may be abandoned. */
void kube_census_begin_count(KubeCensus *census);
void kube_census_end_count(KubeCensus *census);

/* A text field of the object's `metadata`, or "". */
const char *kube_metadata_text(const json_t *object, const char *field);
