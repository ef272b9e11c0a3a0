#include "cli/status_strangers.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/quantity.h"
#include "cli/client.h"
#include "cli/table.h"
#include "service/clock.h"

/* The time between now and a moment, which is before now if `sign` is -1. */
static void add_span(Table *table, const json_t *stranger, const char *key, int sign)
{
    int64_t seconds = sign * ((int64_t)client_number(stranger, key) - clock_now() / SECOND_MS);
    table_add(table, "%s",
              client_number(stranger, key) ? quantity_duration(MAX(seconds, 0) * SECOND_MS).text
                                           : "-");
}

static void add_number(Table *table, const json_t *stranger, const char *key, const char *unit)
{
    if (json_is_integer(json_object_get(stranger, key)))
        table_add(table, "%" PRId64 "%s", client_integer(stranger, key), unit);
    else
        table_add(table, "-");
}

static void add_text(Table *table, const json_t *stranger, const char *key)
{
    table_add(table, "%s", *client_text(stranger, key) ? client_text(stranger, key) : "-");
}

void status_strangers_print(const json_t *gpus)
{
    g_autoptr(Table) table = table_create(
        (const char *[]){">GPU", ">PID", "USER", "PROGRAM", ">MEMORY", ">AGE", ">ENDED IN", NULL});
    bool has_any = false;
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        const json_t *strangers = json_object_get(gpu, "strangers");
        for (size_t j = 0; j < json_array_size(strangers); j++) {
            const json_t *stranger = json_array_get(strangers, j);
            add_number(table, gpu, "index", "");
            add_number(table, stranger, "pid", "");
            add_text(table, stranger, "user");
            add_text(table, stranger, "name");
            add_number(table, stranger, "memory_mib", " MiB");
            add_span(table, stranger, "started_at", -1);
            add_span(table, stranger, "ends_at", 1);
            has_any = true;
        }
    }
    if (!has_any)
        return;
    puts("\nOutside any job ('gpuaas adopt PID' makes a job of your own):");
    table_print(table);
}
