/* Label selectors, in each of their spellings. NULL selects nothing; an empty one, everything. */
#pragma once

#include "base/error.h"
#include "kubemodel/labels.h"

typedef enum {
    SELECT_IN,
    SELECT_NOT_IN,
    SELECT_EXISTS,
    SELECT_ABSENT,
    SELECT_GREATER,
    SELECT_LESS,
    SELECT_UNKNOWN, /* matches nothing */
} SelectorOperator;

/* Its strings are interned. */
typedef struct {
    const char *key;
    SelectorOperator test;
    GArray *values; /* a list of texts */
} Requirement;

typedef struct Selector {
    GArray *requirements; /* a list: all must hold */
} Selector;

Selector *selector_create(void);

/* Takes `values` over. */
void selector_require(Selector *selector, const char *key, SelectorOperator test, GArray *values);
void selector_require_value(Selector *selector, const char *key, const char *value);

/* An object with matchLabels and matchExpressions; NULL if it is no object. */
Selector *selector_read(const json_t *object);
/* A map of labels, as in nodeSelector. */
Selector *selector_read_labels(const json_t *map);
/* An array of {key, operator, values}, where no operator means In. */
Selector *selector_read_expressions(const json_t *array);

/* As kubectl's --selector: "pool=gpu,zone in (a,b),!spot". */
Selector *selector_parse(const char *text, GError **error);

void selector_destroy(Selector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selector, selector_destroy)

bool selector_matches(const Selector *selector, const Labels *labels);

/* `value` is interned, or NULL for a label that is absent. */
bool requirement_accepts(const Requirement *requirement, const char *value);
