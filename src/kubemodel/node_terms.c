#include "kubemodel/node_terms.h"

#include <string.h>

#include "kubemodel/field.h"
#include "kubemodel/selector.h"

typedef struct {
    Selector *labels;
    Selector *fields;
} NodeTerm;

static void clear_term(void *item)
{
    NodeTerm *term = item;
    selector_destroy(term->labels);
    selector_destroy(term->fields);
}

static void add_terms(GArray **terms, const json_t *array, const char *expressions)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *object = json_array_get(array, i);
        NodeTerm term = {selector_read_expressions(field_at(object, expressions)),
                         selector_read_expressions(field_at(object, "matchFields"))};
        LIST_ADD(*terms, term, clear_term);
    }
}

GArray *node_terms_read(const json_t *node_selector)
{
    if (!node_selector)
        return NULL;
    GArray *terms = NULL;
    add_terms(&terms, field_at(node_selector, "nodeSelectorTerms"), "matchExpressions");
    return terms ? terms : g_array_new(false, false, sizeof(NodeTerm));
}

GArray *node_terms_read_topologies(const json_t *array)
{
    GArray *terms = NULL;
    add_terms(&terms, array, "matchLabelExpressions");
    return terms;
}

/* Unlike an empty label selector, an empty term matches nothing. */
static bool term_matches(const NodeTerm *term, const KubeNode *node)
{
    EACH_ITEM(const Requirement, field, term->fields->requirements)
        if (strcmp(field->key, "metadata.name") != 0 || !requirement_accepts(field, node->name))
            return false;
    return (term->labels->requirements || term->fields->requirements) &&
           selector_matches(term->labels, node->labels);
}

bool node_terms_match(const GArray *terms, const KubeNode *node)
{
    EACH_ITEM(const NodeTerm, term, terms)
        if (term_matches(term, node))
            return true;
    return !terms;
}
