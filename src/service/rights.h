/* What one caller may do in which namespace, learnt as a request needs it. A right that isn't known
 * yet is refused and noted as a question; the API has the backend answer the questions, and then
 * repeats the step that raised them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Rights Rights;

typedef enum {
    RIGHT_SEE,
    RIGHT_CANCEL,
    RIGHT_ADMINISTER, /* implies the others */
} Right;

#define EVERY_NAMESPACE ""

typedef struct {
    Right right;
    char *namespace;
    enum {
        VERDICT_OPEN,
        VERDICT_GRANTED,
        VERDICT_REFUSED
    } verdict;
} RightsQuestion;

Rights *rights_create(void);
void rights_destroy(Rights *rights);

bool rights_allow(Rights *rights, Right right, const char *namespace);

bool rights_have_questions(const Rights *rights);
/* Hands over the new questions, each to be given a verdict. They last as long as the rights, and
 * the caller frees the array. */
GPtrArray *rights_take_questions(Rights *rights);
