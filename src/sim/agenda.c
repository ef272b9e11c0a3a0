/* A sorted set rather than a heap, so that an appointment can be cancelled. */
#include "sim/agenda.h"

/* Passes and arrivals are few and soon due, so they are spared the depth of the others' tree. */
enum {
    BRIEF,
    LASTING,
    TREE_COUNT
};

struct Agenda {
    GTree *trees[TREE_COUNT];
};

static GTree *tree_for(const Agenda *agenda, Step step)
{
    return agenda->trees[step == STEP_SCHEDULE || step == STEP_ARRIVE ? BRIEF : LASTING];
}

static int compare(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    const Appointment *a = left;
    const Appointment *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->step != b->step)
        return a->step < b->step ? -1 : 1;
    return (a->subject > b->subject) - (a->subject < b->subject);
}

Agenda *agenda_create(void)
{
    Agenda *agenda = g_new(Agenda, 1);
    for (size_t i = 0; i < TREE_COUNT; i++)
        agenda->trees[i] = g_tree_new_full(compare, NULL, g_free, NULL);
    return agenda;
}

void agenda_destroy(Agenda *agenda)
{
    if (!agenda)
        return;
    for (size_t i = 0; i < TREE_COUNT; i++)
        g_tree_unref(agenda->trees[i]);
    g_free(agenda);
}

void agenda_add(Agenda *agenda, Appointment appointment)
{
    if (appointment.time < NEVER)
        g_tree_insert(tree_for(agenda, appointment.step),
                      g_memdup2(&appointment, sizeof appointment), NULL);
}

void agenda_cancel(Agenda *agenda, Appointment appointment)
{
    if (appointment.time < NEVER)
        g_tree_remove(tree_for(agenda, appointment.step), &appointment);
}

Appointment agenda_take(Agenda *agenda)
{
    Appointment first = {.time = NEVER};
    for (size_t i = 0; i < TREE_COUNT; i++) {
        GTreeNode *node = g_tree_node_first(agenda->trees[i]);
        if (node && compare(g_tree_node_key(node), &first, NULL) < 0)
            first = *(const Appointment *)g_tree_node_key(node);
    }
    agenda_cancel(agenda, first);
    return first;
}
