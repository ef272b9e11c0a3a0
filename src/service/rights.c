#include "service/rights.h"

struct Rights {
    GHashTable *questions[RIGHT_ADMINISTER + 1]; /* by namespace */
    GPtrArray *unasked;
};

static void question_destroy(void *item)
{
    RightsQuestion *question = item;
    g_free(question->namespace);
    g_free(question);
}

Rights *rights_create(void)
{
    Rights *rights = g_new(Rights, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(rights->questions); i++)
        rights->questions[i] =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, question_destroy);
    rights->unasked = g_ptr_array_new();
    return rights;
}

void rights_destroy(Rights *rights)
{
    if (!rights)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(rights->questions); i++)
        g_hash_table_unref(rights->questions[i]);
    g_ptr_array_unref(rights->unasked);
    g_free(rights);
}

static const RightsQuestion *ask(Rights *rights, Right right, const char *namespace)
{
    RightsQuestion *question = g_hash_table_lookup(rights->questions[right], namespace);
    if (!question) {
        question = g_new(RightsQuestion, 1);
        *question = (RightsQuestion){right, g_strdup(namespace), VERDICT_OPEN};
        g_hash_table_insert(rights->questions[right], question->namespace, question);
        g_ptr_array_add(rights->unasked, question);
    }
    return question;
}

/* The widest right is asked about first, since it spares a question for each namespace. */
bool rights_allow(Rights *rights, Right right, const char *namespace)
{
    const RightsQuestion *question = ask(rights, RIGHT_ADMINISTER, EVERY_NAMESPACE);
    if (question->verdict == VERDICT_REFUSED)
        question = ask(rights, right, EVERY_NAMESPACE);
    if (question->verdict == VERDICT_REFUSED)
        question = ask(rights, right, namespace);
    return question->verdict == VERDICT_GRANTED;
}

bool rights_have_questions(const Rights *rights)
{
    return rights->unasked->len > 0;
}

GPtrArray *rights_take_questions(Rights *rights)
{
    GPtrArray *questions = rights->unasked;
    rights->unasked = g_ptr_array_new();
    return questions;
}
