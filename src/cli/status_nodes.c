#include "cli/status_nodes.h"

#include "cli/client.h"
#include "cli/table.h"

const char *status_nodes_unavailability(const json_t *gpu)
{
    if (*client_text(gpu, "fault"))
        return "out of use";
    return client_flag(gpu, "drained") ? "drained" : NULL;
}

static const char *state_of_unused(const json_t *gpu)
{
    const char *unavailability = status_nodes_unavailability(gpu);
    if (unavailability)
        return unavailability;
    return *client_text(gpu, "taken") ? "taken" : "idle";
}

static void add_to(json_t *totals, const char *key, double amount)
{
    json_object_set_new(totals, key, json_real(client_number(totals, key) + amount));
}

/* "6 vision, 2 idle" */
static void add_totals(Table *table, json_t *totals)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    const char *name;
    json_t *amount;
    json_object_foreach(totals, name, amount)
        g_string_append_printf(cell, "%s%g %s", cell->len ? ", " : "", json_number_value(amount),
                               name);
    table_add(table, "%s", cell->len ? cell->str : "-");
}

/* Returns the position of the next node's first GPU. */
static size_t add_node(Table *table, const json_t *gpus, size_t position)
{
    const char *node = client_text(json_array_get(gpus, position), "node");
    g_autoptr(json_t) models = json_object();
    g_autoptr(json_t) teams = json_object();
    g_autoptr(json_t) unused = json_object();
    for (const json_t *gpu;
         (gpu = json_array_get(gpus, position)) && g_str_equal(client_text(gpu, "node"), node);
         position++) {
        const json_t *jobs = json_object_get(gpu, "jobs");
        add_to(models, *client_text(gpu, "model") ? client_text(gpu, "model") : "unknown", 1);
        for (size_t i = 0; i < json_array_size(jobs); i++)
            add_to(teams, client_text(json_array_get(jobs, i), "team"),
                   client_number(json_array_get(jobs, i), "share"));
        if (!json_array_size(jobs))
            add_to(unused, state_of_unused(gpu), 1);
    }
    table_add(table, "%s", node);
    add_totals(table, models);
    add_totals(table, teams);
    add_totals(table, unused);
    return position;
}

void status_nodes_print(const json_t *gpus)
{
    g_autoptr(Table) table =
        table_create((const char *[]){"NODE", "GPUS", "USED BY", "UNUSED", NULL});
    for (size_t position = 0; position < json_array_size(gpus);)
        position = add_node(table, gpus, position);
    table_print(table);
}
