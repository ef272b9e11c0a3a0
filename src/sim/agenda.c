/* A sorted set rather than a heap, so that an appointment can be cancelled. */
#include "sim/agenda.h"

struct Agenda {
    GTree *appointments;
};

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
    agenda->appointments = g_tree_new_full(compare, NULL, g_free, NULL);
    return agenda;
}

void agenda_destroy(Agenda *agenda)
{
    if (!agenda)
        return;
    g_tree_unref(agenda->appointments);
    g_free(agenda);
}

void agenda_add(Agenda *agenda, Appointment appointment)
{
    if (appointment.time < NEVER)
        g_tree_insert(agenda->appointments, g_memdup2(&appointment, sizeof appointment), NULL);
}

void agenda_cancel(Agenda *agenda, Appointment appointment)
{
    g_tree_remove(agenda->appointments, &appointment);
}

Appointment agenda_take(Agenda *agenda)
{
    GTreeNode *node = g_tree_node_first(agenda->appointments);
    if (!node)
        return (Appointment){.time = NEVER};
    Appointment first = *(const Appointment *)g_tree_node_key(node);
    agenda_cancel(agenda, first);
    return first;
}
