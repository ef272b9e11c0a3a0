/* Recursive descent. After the first error the rest of the text is passed over, and every rule
 * still returns a node, so that none has to check what it calls. */
#include "kubemodel/cel_tree.h"

#include <errno.h>
#include <string.h>

/* PCRE backtracks where Kubernetes' RE2 doesn't, so it is told when to give up. It counts anew at
 * each starting point, so the pattern is anchored and skips ahead by itself. */
#define BOUNDED_PATTERN "(*LIMIT_MATCH=20000)\\A(?s:.*?)(?:%s\\E)"

enum {
    LONGEST_NAME_SHOWN = 40
};

typedef struct {
    Cel *cel;
    const char *text;
    const char *at;
    int depth;
    GPtrArray *variables; /* their names, innermost last */
    GError *error;
} Parser;

typedef struct {
    const char *name;
    CelOp op;
    bool is_method;
    guint least, most; /* operands */
} Function;

static const Function functions[] = {
    {"quantity", OP_QUANTITY, false, 1, 1},
    {"semver", OP_SEMVER, false, 1, 2},
    {"has", OP_HAS, false, 1, 1},
    {"size", OP_SIZE, false, 1, 1},
    {"matches", OP_MATCHES, false, 2, 2},
    {"size", OP_SIZE, true, 1, 1},
    {"matches", OP_MATCHES, true, 2, 2},
    {"startsWith", OP_STARTS_WITH, true, 2, 2},
    {"endsWith", OP_ENDS_WITH, true, 2, 2},
    {"contains", OP_CONTAINS, true, 2, 2},
    {"lowerAscii", OP_LOWER, true, 1, 1},
    {"upperAscii", OP_UPPER, true, 1, 1},
    {"compareTo", OP_COMPARE_TO, true, 2, 2},
    {"isLessThan", OP_IS_LESS_THAN, true, 2, 2},
    {"isGreaterThan", OP_IS_GREATER_THAN, true, 2, 2},
    {"major", OP_MAJOR, true, 1, 1},
    {"minor", OP_MINOR, true, 1, 1},
    {"patch", OP_PATCH, true, 1, 1},
    {"orValue", OP_OR_VALUE, true, 2, 2},
    {"hasValue", OP_HAS_VALUE, true, 1, 1},
};

static CelNode *parse_expression(Parser *parser);

static void destroy_node(void *item)
{
    CelNode *node = item;
    g_ptr_array_unref(node->operands);
    g_clear_pointer(&node->regex, g_regex_unref);
    g_free(node);
}

/* Either operand may be NULL. */
static CelNode *make(Parser *parser, CelOp op, const char *name, CelNode *first, CelNode *second)
{
    CelNode *node = g_new(CelNode, 1);
    *node = (CelNode){op, name, g_ptr_array_new()};
    g_ptr_array_add(parser->cel->nodes, node);
    if (first)
        g_ptr_array_add(node->operands, first);
    if (second)
        g_ptr_array_add(node->operands, second);
    return node;
}

static CelNode *literal(Parser *parser, CelValue value)
{
    CelNode *node = make(parser, OP_LITERAL, "", NULL, NULL);
    node->value = value;
    return node;
}

G_GNUC_PRINTF(2, 3) static CelNode *fail(Parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!parser->error)
        error_set(&parser->error, ERROR_INPUT, "%s (at character %ld)", what,
                  g_utf8_pointer_to_offset(parser->text, parser->at) + 1);
    parser->at = "";
    return literal(parser, (CelValue){CEL_BOOL});
}

/* ---- Tokens ---- */

static char peek(Parser *parser)
{
    for (;;) {
        while (g_ascii_isspace(*parser->at))
            parser->at++;
        if (!g_str_has_prefix(parser->at, "//"))
            return *parser->at;
        parser->at += strcspn(parser->at, "\n");
    }
}

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static bool accept(Parser *parser, const char *token)
{
    size_t length = strlen(token);
    if (!peek(parser) || strncmp(parser->at, token, length) != 0 ||
        (is_name_character(*token) && is_name_character(parser->at[length])))
        return false;
    parser->at += length;
    return true;
}

static CelNode *fail_unexpected(Parser *parser)
{
    char next = peek(parser);
    if (!next)
        return fail(parser, "it ends too early");
    if (strchr("+-*/%", next))
        return fail(parser, "the operator %c is not supported", next);
    if (next == '{')
        return fail(parser, "a map in braces is not supported");
    return fail(parser, "%.*s is not expected", (int)(g_utf8_next_char(parser->at) - parser->at),
                parser->at);
}

static void expect(Parser *parser, const char *token)
{
    if (!accept(parser, token))
        fail_unexpected(parser);
}

static const char *parse_name(Parser *parser)
{
    if (!is_name_character(peek(parser)) || g_ascii_isdigit(*parser->at))
        fail_unexpected(parser);
    const char *start = parser->at;
    while (is_name_character(*parser->at))
        parser->at++;
    return g_string_chunk_insert_len(parser->cel->texts, start, parser->at - start);
}

static CelNode *parse_number(Parser *parser)
{
    const char *digits = parser->at + (*parser->at == '-');
    char *end;
    errno = 0;
    int64_t number = g_ascii_strtoll(parser->at, &end, g_str_has_prefix(digits, "0x") ? 16 : 10);
    if (errno || is_name_character(*end) || (*end == '.' && g_ascii_isdigit(end[1])))
        return fail(parser, "a number that is not an int is not supported");
    parser->at = end;
    return literal(parser, (CelValue){CEL_INT, number});
}

static void parse_escape(Parser *parser, GString *text)
{
    static const char written[] = "\\'\"`?nrt";
    static const char meant[] = "\\'\"`?\n\r\t";
    const char *found = parser->at[1] ? strchr(written, parser->at[1]) : NULL;
    if (!found) {
        fail(parser, "the escape \\%c is not supported",
             g_ascii_isgraph(parser->at[1]) ? parser->at[1] : ' ');
        return;
    }
    g_string_append_c(text, meant[found - written]);
    parser->at += 2;
}

static CelNode *parse_string(Parser *parser, bool is_raw)
{
    const char *at = parser->at;
    size_t quotes = at[1] == *at && at[2] == *at ? 3 : 1;
    g_autoptr(GString) text = g_string_new(NULL);
    for (parser->at += quotes; strncmp(parser->at, at, quotes) != 0;) {
        if (!*parser->at)
            return fail(parser, "a string has no end");
        if (*parser->at == '\\' && !is_raw)
            parse_escape(parser, text);
        else
            g_string_append_c(text, *parser->at++);
    }
    parser->at += quotes;
    return literal(parser, (CelValue){CEL_STRING, .text = g_string_chunk_insert(parser->cel->texts,
                                                                                text->str)});
}

/* ---- Calls ---- */

static void parse_operands(Parser *parser, CelNode *node, const char *end)
{
    while (!parser->error && !accept(parser, end)) {
        g_ptr_array_add(node->operands, parse_expression(parser));
        if (peek(parser) != *end)
            expect(parser, ",");
    }
}

static CelNode *compile_pattern(Parser *parser, CelNode *call)
{
    CelValue pattern = cel_operand(call, 1)->value;
    if (pattern.type != CEL_STRING)
        return fail(parser, "matches() with a pattern that is not written out is not supported");
    g_autoptr(GRegex) plain = g_regex_new(pattern.text, 0, 0, NULL);
    g_autofree char *bounded = g_strdup_printf(BOUNDED_PATTERN, pattern.text);
    call->regex = plain ? g_regex_new(bounded, G_REGEX_DOLLAR_ENDONLY, 0, NULL) : NULL;
    return call->regex ? call : fail(parser, "the pattern of matches() can't be read");
}

static CelNode *as_presence_test(Parser *parser, CelNode *field)
{
    if (field->op != OP_SELECT)
        return fail(parser, "has() needs a field");
    field->op = OP_HAS;
    return field;
}

/* After the opening parenthesis. `receiver` is NULL unless it is a method. */
static CelNode *parse_call(Parser *parser, const char *name, CelNode *receiver)
{
    const Function *function = NULL;
    for (size_t i = 0; !function && i < G_N_ELEMENTS(functions); i++)
        if (functions[i].is_method == (receiver != NULL) && strcmp(functions[i].name, name) == 0)
            function = &functions[i];
    if (!function)
        return fail(parser, "%.*s() is not supported", LONGEST_NAME_SHOWN, name);
    CelNode *call = make(parser, function->op, name, receiver, NULL);
    parse_operands(parser, call, ")");
    if (call->operands->len < function->least || call->operands->len > function->most)
        return fail(parser, "%s() has the wrong number of arguments", name);
    if (call->op == OP_HAS)
        return as_presence_test(parser, cel_operand(call, 0));
    return call->op == OP_MATCHES ? compile_pattern(parser, call) : call;
}

static CelNode *parse_binding(Parser *parser)
{
    expect(parser, "(");
    const char *name = parse_name(parser);
    expect(parser, ",");
    CelNode *value = parse_expression(parser);
    expect(parser, ",");
    g_ptr_array_add(parser->variables, (char *)name);
    CelNode *body = parse_expression(parser);
    g_ptr_array_remove_index(parser->variables, parser->variables->len - 1);
    expect(parser, ")");
    return make(parser, OP_BIND, "cel.bind", value, body);
}

static CelNode *parse_named(Parser *parser)
{
    const char *name = parse_name(parser);
    if (accept(parser, "("))
        return parse_call(parser, name, NULL);
    for (guint i = parser->variables->len; i--;)
        if (strcmp(parser->variables->pdata[i], name) == 0) {
            CelNode *variable = make(parser, OP_VARIABLE, name, NULL, NULL);
            variable->value.number = i;
            return variable;
        }
    const char *member = accept(parser, ".") ? parse_name(parser) : "";
    if (strcmp(name, "cel") == 0 && strcmp(member, "bind") == 0)
        return parse_binding(parser);
    return fail(parser, "%.*s%s%.*s is not supported", LONGEST_NAME_SHOWN, name, *member ? "." : "",
                LONGEST_NAME_SHOWN, member);
}

/* ---- Expressions, tightest first ---- */

static CelNode *parse_primary(Parser *parser)
{
    char next = peek(parser);
    if (g_ascii_isdigit(next) || (next == '-' && g_ascii_isdigit(parser->at[1])))
        return parse_number(parser);
    bool is_raw = g_ascii_tolower(next) == 'r' && (parser->at[1] == '"' || parser->at[1] == '\'');
    parser->at += is_raw;
    if (is_raw || next == '"' || next == '\'')
        return parse_string(parser, is_raw);
    if (accept(parser, "true") || accept(parser, "false"))
        return literal(parser, (CelValue){CEL_BOOL, next == 't'});
    if (accept(parser, "[")) {
        CelNode *list = make(parser, OP_LIST, "[]", NULL, NULL);
        parse_operands(parser, list, "]");
        return list;
    }
    if (!accept(parser, "("))
        return parse_named(parser);
    CelNode *inner = parse_expression(parser);
    expect(parser, ")");
    return inner;
}

/* What follows a dot, or else an opening bracket. */
static CelNode *parse_suffix(Parser *parser, CelNode *node, bool has_dot)
{
    CelOp op = accept(parser, "?") ? OP_SELECT_OPTIONAL : OP_SELECT;
    if (!has_dot) {
        node = make(parser, op, "[]", node, parse_expression(parser));
        expect(parser, "]");
        return node;
    }
    const char *name = parse_name(parser);
    if (accept(parser, "("))
        return parse_call(parser, name, node);
    bool is_of_device = node->op == OP_VARIABLE && !node->value.number;
    if (is_of_device &&
        !g_strv_contains((const char *[]){"driver", "attributes", "capacity", NULL}, name))
        return fail(parser, "device.%.*s is not supported", LONGEST_NAME_SHOWN, name);
    return make(parser, op, ".", node, literal(parser, (CelValue){CEL_STRING, .text = name}));
}

/* Each link of a chain is a level of the tree, just as each parenthesis is. */
static void descend(Parser *parser)
{
    if (++parser->depth > CEL_DEEPEST)
        fail(parser, "it is nested more than %d deep", CEL_DEEPEST);
}

static CelNode *parse_unary(Parser *parser)
{
    int depth = parser->depth;
    CelNode *node;
    if (accept(parser, "!")) {
        descend(parser);
        node = make(parser, OP_NOT, "!", parse_unary(parser), NULL);
    } else {
        node = parse_primary(parser);
        for (bool has_dot; (has_dot = accept(parser, ".")) || accept(parser, "["); descend(parser))
            node = parse_suffix(parser, node, has_dot);
    }
    parser->depth = depth;
    return node;
}

static const Function *accept_relation(Parser *parser)
{
    static const Function relations[] = {
        {"==", OP_EQUAL}, {"!=", OP_UNEQUAL}, {"<=", OP_AT_MOST}, {">=", OP_AT_LEAST},
        {"<", OP_LESS},   {">", OP_GREATER},  {"in", OP_IN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(relations); i++)
        if (accept(parser, relations[i].name))
            return &relations[i];
    return NULL;
}

static CelNode *parse_relation(Parser *parser)
{
    int depth = parser->depth;
    CelNode *node = parse_unary(parser);
    for (const Function *relation; (relation = accept_relation(parser)); descend(parser))
        node = make(parser, relation->op, relation->name, node, parse_unary(parser));
    parser->depth = depth;
    return node;
}

/* All the operands share one node, so a long list of alternatives isn't deep. */
static CelNode *parse_logic(Parser *parser, CelOp op)
{
    const char *token = op == OP_OR ? "||" : "&&";
    CelNode *node = NULL;
    for (;;) {
        CelNode *operand = op == OP_OR ? parse_logic(parser, OP_AND) : parse_relation(parser);
        bool has_more = accept(parser, token);
        if (!node && !has_more)
            return operand;
        node = node ? node : make(parser, op, token, NULL, NULL);
        g_ptr_array_add(node->operands, operand);
        if (!has_more)
            return node;
    }
}

static CelNode *parse_expression(Parser *parser)
{
    descend(parser);
    CelNode *node = parse_logic(parser, OP_OR);
    if (accept(parser, "?")) {
        node = make(parser, OP_CHOOSE, "?:", node, parse_logic(parser, OP_OR));
        expect(parser, ":");
        g_ptr_array_add(node->operands, parse_expression(parser));
    }
    parser->depth--;
    return node;
}

Cel *cel_compile(const char *text, GError **error)
{
    if (strlen(text) > CEL_LONGEST) {
        error_set(error, ERROR_INPUT, "it is longer than %d bytes", CEL_LONGEST);
        return NULL;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(Cel) cel = g_new(Cel, 1);
    *cel = (Cel){NULL, g_ptr_array_new_with_free_func(destroy_node), g_string_chunk_new(64)};
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    g_ptr_array_add(variables, "device");
    Parser parser = {cel, valid, valid, 0, variables};
    cel->root = parse_expression(&parser);
    if (peek(&parser))
        fail_unexpected(&parser);
    if (!parser.error)
        return g_steal_pointer(&cel);
    g_propagate_error(error, parser.error);
    return NULL;
}

void cel_destroy(Cel *cel)
{
    if (!cel)
        return;
    g_ptr_array_unref(cel->nodes);
    g_string_chunk_free(cel->texts);
    g_free(cel);
}
