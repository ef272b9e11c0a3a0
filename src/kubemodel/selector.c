#include "kubemodel/selector.h"

#include "kubemodel/field.h"

static void clear_requirement(void *item)
{
    Requirement *requirement = item;
    intern_release(requirement->key);
    list_destroy(requirement->values);
}

Selector *selector_create(void)
{
    return g_new0(Selector, 1);
}

void selector_destroy(Selector *selector)
{
    if (selector)
        list_destroy(selector->requirements);
    g_free(selector);
}

void selector_require(Selector *selector, const char *key, SelectorOperator test, GArray *values)
{
    Requirement requirement = {intern(key ? key : ""), test, values};
    LIST_ADD(selector->requirements, requirement, clear_requirement);
}

void selector_require_value(Selector *selector, const char *key, const char *value)
{
    GArray *values = NULL;
    list_add_text(&values, value);
    selector_require(selector, key, SELECT_IN, values);
}

static SelectorOperator read_operator(const json_t *expression)
{
    static const char *const names[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
    if (!field_at(expression, "operator"))
        return SELECT_IN;
    SelectorOperator test = SELECT_IN;
    while (test < SELECT_UNKNOWN && !field_is(expression, "operator", names[test]))
        test++;
    return test;
}

static Selector *add_expressions(Selector *selector, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *expression = json_array_get(array, i);
        selector_require(selector, field_text(expression, "key"), read_operator(expression),
                         list_of_texts(field_at(expression, "values")));
    }
    return selector;
}

Selector *selector_read_expressions(const json_t *array)
{
    return add_expressions(selector_create(), array);
}

Selector *selector_read_labels(const json_t *map)
{
    Selector *selector = selector_create();
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)map, key, value)
        selector_require_value(selector, key, json_string_value(value));
    return selector;
}

Selector *selector_read(const json_t *object)
{
    if (!json_is_object(object))
        return NULL;
    return add_expressions(selector_read_labels(field_at(object, "matchLabels")),
                           field_at(object, "matchExpressions"));
}

static bool read_integer(const char *text, gint64 *number)
{
    return text && g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, number, NULL);
}

static bool is_beyond_bound(const Requirement *requirement, const char *value)
{
    const GArray *bounds = requirement->values;
    gint64 number;
    gint64 bound;
    if (!bounds || bounds->len != 1 || !read_integer(value, &number) ||
        !read_integer(g_array_index(bounds, const char *, 0), &bound))
        return false;
    return requirement->test == SELECT_GREATER ? number > bound : number < bound;
}

bool requirement_accepts(const Requirement *requirement, const char *value)
{
    switch (requirement->test) {
    case SELECT_IN:
        return list_has_text(requirement->values, value);
    case SELECT_NOT_IN:
        return !list_has_text(requirement->values, value);
    case SELECT_EXISTS:
        return value != NULL;
    case SELECT_ABSENT:
        return value == NULL;
    case SELECT_GREATER:
    case SELECT_LESS:
        return is_beyond_bound(requirement, value);
    case SELECT_UNKNOWN:
        break;
    }
    return false;
}

bool selector_matches(const Selector *selector, const Labels *labels)
{
    if (!selector)
        return false;
    EACH_ITEM(const Requirement, requirement, selector->requirements)
        if (!requirement_accepts(requirement, labels_get(labels, requirement->key)))
            return false;
    return true;
}
