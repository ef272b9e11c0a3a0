/* The part of the Common Expression Language in which people select devices. It has no loops, so
 * an expression costs no more than its length. docs/kubernetes-dra.md lists what it has. */
#pragma once

#include "base/error.h"
#include "kubemodel/cel_value.h"

enum {
    CEL_LONGEST = 10240, /* bytes, as in the API server */
    CEL_DEEPEST = 32,
};

/* An attribute or a capacity. */
typedef struct {
    const char *domain;
    const char *name;
    CelValue value;
} CelFact;

/* What `device` stands for. */
typedef struct {
    const char *driver;
    GArray *attributes; /* lists (see field.h) of CelFact */
    GArray *capacity;
} CelDevice;

typedef struct Cel Cel;

/* The error names what is outside that part, and where. */
Cel *cel_compile(const char *text, GError **error);
void cel_destroy(Cel *cel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cel, cel_destroy)

/* False with an error if it has no answer, as for an attribute that the device lacks. */
bool cel_matches(const Cel *cel, const CelDevice *device, GError **error);

/* NULL if there is none. With no `name`, any of the domain. */
const CelValue *cel_find_fact(const GArray *facts, const char *domain, const char *name);
