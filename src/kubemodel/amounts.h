/* Amounts of named resources, as lists (see field.h). CPUs are in thousandths and the rest in
 * whole units. No amount exceeds UNLIMITED. */
#pragma once

#include "kubemodel/field.h"

enum {
    BYTES_PER_MIB = 1 << 20
};

typedef struct {
    const char *resource; /* interned */
    int64_t amount;
} Amount;

/* 0 if there is none. */
int64_t amounts_get(const GArray *amounts, const char *resource);
void amounts_set(GArray **amounts, const char *resource, int64_t amount);

/* Sets those of a map from resource to quantity. Returns the name of one that is malformed, or
 * NULL. */
const char *amounts_read(GArray **amounts, const json_t *map);

void amounts_add(GArray **amounts, const GArray *more);
/* Raises each to at least its amount in `least`. */
void amounts_raise(GArray **amounts, const GArray *least);

/* By resource. */
void amounts_sort(GArray *amounts);
