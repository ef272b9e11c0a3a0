/* Label selectors, in each of their spellings. NULL selects nothing; an empty one, everything. */
#pragma once

#include "base/error.h"
#include "kubemodel/labels.h"

typedef struct Selector Selector;

/* As kubectl's --selector: "pool=gpu,zone in (a,b),!spot". */
Selector *selector_parse(const char *text, GError **error);

void selector_destroy(Selector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selector, selector_destroy)

bool selector_matches(const Selector *selector, const Labels *labels);
