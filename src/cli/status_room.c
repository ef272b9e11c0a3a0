#include "cli/status_room.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/client.h"
#include "cli/table.h"

static void add_size(Table *table, const json_t *size)
{
    int64_t replicas = client_integer(size, "replicas");
    if (replicas > 1)
        table_add(table, "%" PRId64 " x %g", replicas, client_number(size, "gpus"));
    else
        table_add(table, "%g", client_number(size, "gpus"));
}

void status_room_print(const json_t *room)
{
    const json_t *models = json_object_get(room, "models");
    if (!json_array_size(models))
        return;
    g_autofree char *team = text_printable(client_text(room, "team"));
    printf("\nThe largest job of %s that would start at once%s:\n", team,
           client_flag(room, "all_tried") ? "" : " (of those that there was time to try)");
    g_autoptr(Table) table = table_create(
        (const char *[]){"MODEL", ">FREE", ">LARGEST JOB", ">WITHOUT BORROWING", NULL});
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *model = json_array_get(models, i);
        table_add(table, "%s", client_text(model, "model"));
        table_add(table, "%g", client_number(model, "free"));
        add_size(table, json_object_get(model, "largest"));
        add_size(table, json_object_get(model, "largest_guaranteed"));
        if (*client_text(model, "obstacle"))
            table_add_note(table, client_text(model, "obstacle"));
    }
    table_print(table);
}
