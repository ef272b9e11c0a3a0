/* A record's request in the engine's terms. */
#pragma once

#include "ledger/record.h"
#include "service/inventory.h"

/* A JobSpec with what it points to. */
typedef struct {
    JobSpec job;
    GArray *sets;  /* of PodSet */
    GArray *pools; /* of PoolId */
} Spec;

/* It accepts any pool. */
Spec *spec_create(const Record *record, TeamId team, Catalog *catalog);
int32_t spec_priority(const Record *record, const Policy *policy);
void spec_destroy(Spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_destroy)

/* Each takes the array over. */
void spec_set_sets(Spec *spec, GArray *sets);
void spec_set_pools(Spec *spec, GArray *pools);

/* The PoolIds of the record's models, memory and resource name, best first; the caller frees the
 * array. It is an error if one of these rules out every pool. */
GArray *spec_find_pools(const Record *record, const Catalog *catalog, const Inventory *inventory,
                        GError **error);
