/* A compiled expression, between cel_parse.c and cel_evaluate.c. */
#pragma once

#include "kubemodel/cel.h"

typedef enum {
    OP_LITERAL,
    OP_VARIABLE, /* `number` counts the cel.bind()s around its own; `device` is 0 */
    OP_BIND,
    OP_LIST,
    OP_CHOOSE,
    OP_OR,
    OP_AND,
    OP_OR_VALUE,
    /* An error in any operand of those below is their result. */
    OP_NOT,
    OP_SELECT,
    OP_SELECT_OPTIONAL,
    OP_HAS,
    OP_HAS_VALUE,
    OP_IN,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_COMPARE_TO,
    OP_IS_LESS_THAN,
    OP_IS_GREATER_THAN,
    OP_MAJOR,
    OP_MINOR,
    OP_PATCH,
    OP_QUANTITY,
    OP_SEMVER,
    OP_STARTS_WITH,
    OP_ENDS_WITH,
    OP_CONTAINS,
    OP_MATCHES,
    OP_LOWER,
    OP_UPPER,
    OP_SIZE,
} CelOp;

typedef struct {
    CelOp op;
    const char *name;    /* as it is written, for errors */
    GPtrArray *operands; /* of CelNode; a method's receiver is the first */
    CelValue value;
    GRegex *regex;
} CelNode;

struct Cel {
    CelNode *root;
    GPtrArray *nodes;
    GStringChunk *texts;
};

static inline CelNode *cel_operand(const CelNode *node, guint index)
{
    return node->operands->pdata[index];
}
