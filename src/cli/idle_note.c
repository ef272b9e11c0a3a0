#include "cli/idle_note.h"

#include "base/quantity.h"
#include "cli/client.h"

static QuantityText whole_seconds(const json_t *idle, const char *key)
{
    return quantity_duration((Millis)client_number(idle, key) * SECOND_MS);
}

bool idle_note_job(Table *table, const json_t *job)
{
    const json_t *idle = json_object_get(job, "idle");
    if (!json_is_object(idle) || g_str_equal(client_text(idle, "stage"), "counting"))
        return false;
    g_autoptr(GString) note = g_string_new("idle");
    if (client_number(idle, "seconds") >= 1)
        g_string_append_printf(note, " for %s", whole_seconds(idle, "seconds").text);
    if (g_str_equal(client_text(idle, "stage"), "demoted"))
        g_string_append(note, "; treated as opportunistic until it uses its GPUs again");
    else if (json_is_number(json_object_get(idle, "seconds_left")))
        g_string_append_printf(
            note, "; unless it uses its GPUs within %s, it is %s",
            whole_seconds(idle, "seconds_left").text,
            g_str_equal(client_text(idle, "then"), "end") ? "ended" : "treated as opportunistic");
    table_add_note(table, note->str);
    return true;
}
