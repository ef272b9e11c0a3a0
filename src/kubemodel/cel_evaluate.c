/* An error is a value, as in CEL itself: `false && error` is false, whichever comes first. */
#include "kubemodel/cel_tree.h"

#include <string.h>

#include "kubemodel/field.h"

typedef struct {
    const CelDevice *device;
    CelValue variables[CEL_DEEPEST + 1];
    int variable_count;
    GPtrArray *texts; /* what the values point to */
    GPtrArray *lists;
} Evaluation;

static CelValue evaluate(Evaluation *evaluation, const CelNode *node);

static CelValue truth(bool holds)
{
    return (CelValue){CEL_BOOL, holds};
}

static CelValue integer(int64_t number)
{
    return (CelValue){CEL_INT, number};
}

/* Takes `text` over. */
static CelValue with_text(Evaluation *evaluation, CelType type, char *text)
{
    g_ptr_array_add(evaluation->texts, text);
    return (CelValue){type, .text = text};
}

#define FAULT(evaluation, ...) with_text(evaluation, CEL_ERROR, g_strdup_printf(__VA_ARGS__))

static CelValue misapplied(Evaluation *evaluation, const CelNode *node, CelValue a, CelValue b)
{
    if (a.type == CEL_ERROR)
        return a;
    bool has_two = b.type != CEL_ERROR;
    return FAULT(evaluation, "%s%s doesn't apply to %s%s%s", node->name,
                 g_ascii_isalpha(*node->name) && node->op != OP_IN ? "()" : "",
                 cel_type_name(a.type), has_two ? " and " : "",
                 has_two ? cel_type_name(b.type) : "");
}

/* ---- The device ---- */

const CelValue *cel_find_fact(const GArray *facts, const char *domain, const char *name)
{
    EACH_ITEM(const CelFact, fact, facts)
        if ((!name || strcmp(fact->name, name) == 0) && strcmp(fact->domain, domain) == 0)
            return &fact->value;
    return NULL;
}

/* CEL_NOTHING if it is absent. A domain that the device lacks is an empty map. */
static CelValue look_up(const CelDevice *device, CelValue map, const char *key)
{
    if (map.type == CEL_DOMAINS)
        return (CelValue){CEL_FACTS, .text = key, .items = map.items};
    if (map.type == CEL_FACTS) {
        const CelValue *found = cel_find_fact(map.items, map.text, key);
        return found ? *found : (CelValue){CEL_NOTHING};
    }
    if (strcmp(key, "driver") == 0)
        return (CelValue){CEL_STRING, .text = device->driver};
    if (strcmp(key, "attributes") == 0)
        return (CelValue){CEL_DOMAINS, .items = device->attributes};
    if (strcmp(key, "capacity") == 0)
        return (CelValue){CEL_DOMAINS, .items = device->capacity};
    return (CelValue){CEL_NOTHING};
}

static bool is_map(CelValue value)
{
    return value.type >= CEL_DEVICE && value.type <= CEL_FACTS;
}

static CelValue select_from(Evaluation *evaluation, const CelNode *node, CelValue map, CelValue key)
{
    if (map.type == CEL_NOTHING)
        return node->op == OP_HAS ? truth(false) : map;
    if (!is_map(map) || key.type != CEL_STRING)
        return misapplied(evaluation, node, map, key);
    CelValue found = look_up(evaluation->device, map, key.text);
    if (node->op == OP_HAS)
        return truth(found.type != CEL_NOTHING);
    found.is_optional = map.is_optional || node->op == OP_SELECT_OPTIONAL;
    if (found.type == CEL_NOTHING && !found.is_optional)
        return FAULT(evaluation, "it has no '%.64s'; test for that with has() first", key.text);
    return found;
}

/* ---- Comparisons ---- */

static bool is_scalar(CelValue value)
{
    return value.type >= CEL_BOOL && value.type <= CEL_VERSION && !value.is_optional;
}

static bool is_measure(CelValue value)
{
    return value.type == CEL_QUANTITY || value.type == CEL_VERSION;
}

static bool are_equal(CelValue a, CelValue b)
{
    return a.type == b.type && !cel_compare(a, b);
}

static CelValue test_membership(Evaluation *evaluation, const CelNode *node, CelValue item,
                                CelValue whole)
{
    if (item.type == CEL_STRING && (whole.type == CEL_DOMAINS || whole.type == CEL_FACTS))
        return truth(whole.type == CEL_FACTS ? cel_find_fact(whole.items, whole.text, item.text)
                                             : cel_find_fact(whole.items, item.text, NULL));
    if (whole.type != CEL_LIST || !is_scalar(item))
        return misapplied(evaluation, node, item, whole);
    CelValue result = truth(false);
    EACH_ITEM(const CelValue, each, whole.items) {
        if (are_equal(item, *each))
            return truth(true);
        if (is_measure(item) && each->type != item.type)
            result = misapplied(evaluation, node, item, *each);
    }
    return result;
}

/* Values of different types are unequal, but == fails if the first is a quantity or a version. */
static CelValue compare(Evaluation *evaluation, const CelNode *node, CelValue a, CelValue b)
{
    if (!is_scalar(a) || !is_scalar(b))
        return misapplied(evaluation, node, a, b);
    if (node->op == OP_UNEQUAL)
        return truth(!are_equal(a, b));
    if (node->op == OP_EQUAL && (a.type == b.type || !is_measure(a)))
        return truth(are_equal(a, b));
    if (a.type != b.type || is_measure(a) != (node->op >= OP_COMPARE_TO))
        return misapplied(evaluation, node, a, b);
    int order = cel_compare(a, b);
    switch (node->op) {
    case OP_COMPARE_TO:
        return integer(order);
    case OP_AT_MOST:
        return truth(order <= 0);
    case OP_AT_LEAST:
        return truth(order >= 0);
    default:
        return truth(node->op == OP_LESS || node->op == OP_IS_LESS_THAN ? order < 0 : order > 0);
    }
}

/* ---- Strings ---- */

static CelValue match(Evaluation *evaluation, const GRegex *regex, const char *text)
{
    g_autoptr(GError) error = NULL;
    bool matches = g_regex_match_full(regex, text, -1, 0, 0, NULL, &error);
    return error ? FAULT(evaluation, "the pattern of matches() takes too long") : truth(matches);
}

static CelValue read_version(Evaluation *evaluation, const char *text, bool normalises)
{
    if (normalises)
        text = with_text(evaluation, CEL_STRING, cel_version_normalise(text)).text;
    CelValue version;
    return cel_version(text, &version)
               ? version
               : FAULT(evaluation, "'%.64s' is not a version such as 8.0.0", text);
}

static CelValue apply_to_string(Evaluation *evaluation, const CelNode *node, CelValue a, CelValue b)
{
    CelType second = node->op == OP_SEMVER ? CEL_BOOL : CEL_STRING;
    if (a.type != CEL_STRING || (node->operands->len > 1 && b.type != second))
        return misapplied(evaluation, node, a, b);
    CelValue quantity;
    switch (node->op) {
    case OP_QUANTITY:
        return cel_quantity(a.text, &quantity)
                   ? quantity
                   : FAULT(evaluation, "'%.64s' is not a quantity from 0 to below 1Pi", a.text);
    case OP_SEMVER:
        return read_version(evaluation, a.text, b.number);
    case OP_STARTS_WITH:
        return truth(g_str_has_prefix(a.text, b.text));
    case OP_ENDS_WITH:
        return truth(g_str_has_suffix(a.text, b.text));
    case OP_CONTAINS:
        return truth(strstr(a.text, b.text));
    case OP_MATCHES:
        return match(evaluation, node->regex, a.text);
    case OP_LOWER:
        return with_text(evaluation, CEL_STRING, g_ascii_strdown(a.text, -1));
    case OP_UPPER:
        return with_text(evaluation, CEL_STRING, g_ascii_strup(a.text, -1));
    default:
        return integer(g_utf8_strlen(a.text, -1));
    }
}

/* ---- Nodes ---- */

/* With one operand, `b` is an empty error. */
static CelValue apply(Evaluation *evaluation, const CelNode *node, CelValue a, CelValue b)
{
    CelOp op = node->op;
    if (op >= OP_SELECT && op <= OP_HAS)
        return select_from(evaluation, node, a, b);
    if (op == OP_HAS_VALUE && a.is_optional)
        return truth(a.type != CEL_NOTHING);
    if (op == OP_IN)
        return test_membership(evaluation, node, a, b);
    if (op >= OP_EQUAL && op <= OP_IS_GREATER_THAN)
        return compare(evaluation, node, a, b);
    if (op >= OP_MAJOR && op <= OP_PATCH && a.type == CEL_VERSION)
        return integer(cel_version_part(a, (int)(op - OP_MAJOR)));
    if (op == OP_NOT && a.type == CEL_BOOL)
        return truth(!a.number);
    return op >= OP_QUANTITY ? apply_to_string(evaluation, node, a, b)
                             : misapplied(evaluation, node, a, b);
}

static CelValue evaluate_logic(Evaluation *evaluation, const CelNode *node)
{
    bool decisive = node->op == OP_OR;
    CelValue result = truth(!decisive);
    for (guint i = 0; i < node->operands->len; i++) {
        CelValue value = evaluate(evaluation, cel_operand(node, i));
        if (value.type == CEL_BOOL && value.number == decisive)
            return value;
        if (value.type != CEL_BOOL && result.type == CEL_BOOL)
            result = misapplied(evaluation, node, value, (CelValue){0});
    }
    return result;
}

static CelValue evaluate_list(Evaluation *evaluation, const CelNode *node)
{
    GArray *items = g_array_new(false, false, sizeof(CelValue));
    g_ptr_array_add(evaluation->lists, items);
    for (guint i = 0; i < node->operands->len; i++) {
        CelValue item = evaluate(evaluation, cel_operand(node, i));
        if (item.type == CEL_ERROR)
            return item;
        g_array_append_val(items, item);
    }
    return (CelValue){CEL_LIST, .items = items};
}

/* Those that look at their other operands only if the first calls for it. */
static CelValue evaluate_rest(Evaluation *evaluation, const CelNode *node, CelValue first)
{
    if (node->op == OP_BIND) {
        evaluation->variables[evaluation->variable_count++] = first;
        CelValue result = evaluate(evaluation, cel_operand(node, 1));
        evaluation->variable_count--;
        return result;
    }
    if (node->op == OP_CHOOSE && first.type == CEL_BOOL)
        return evaluate(evaluation, cel_operand(node, first.number ? 1 : 2));
    if (node->op == OP_CHOOSE || !first.is_optional)
        return misapplied(evaluation, node, first, (CelValue){0});
    first.is_optional = false;
    return first.type == CEL_NOTHING ? evaluate(evaluation, cel_operand(node, 1)) : first;
}

static CelValue evaluate(Evaluation *evaluation, const CelNode *node)
{
    if (node->op == OP_LITERAL)
        return node->value;
    if (node->op == OP_VARIABLE)
        return evaluation->variables[node->value.number];
    if (node->op == OP_LIST)
        return evaluate_list(evaluation, node);
    if (node->op == OP_OR || node->op == OP_AND)
        return evaluate_logic(evaluation, node);
    CelValue first = evaluate(evaluation, cel_operand(node, 0));
    if (node->op < OP_NOT)
        return evaluate_rest(evaluation, node, first);
    if (first.type == CEL_ERROR)
        return first;
    if (node->operands->len == 1)
        return apply(evaluation, node, first, (CelValue){CEL_ERROR, .text = ""});
    CelValue second = evaluate(evaluation, cel_operand(node, 1));
    return second.type == CEL_ERROR ? second : apply(evaluation, node, first, second);
}

bool cel_matches(const Cel *cel, const CelDevice *device, GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Evaluation evaluation = {device, {{CEL_DEVICE}}, 1, texts, lists};
    CelValue result = evaluate(&evaluation, cel->root);
    if (result.type == CEL_ERROR)
        return error_set(error, ERROR_INPUT, "%s", result.text);
    if (result.type != CEL_BOOL)
        return error_set(error, ERROR_INPUT, "it gives %s, not a bool", cel_type_name(result.type));
    return result.number;
}
