/* gpuaas status: shows who holds each GPU, and what each team owns, uses and waits for. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/status_nodes.h"
#include "cli/status_room.h"
#include "cli/status_strangers.h"
#include "cli/table.h"

static void add_holders(Table *table, const json_t *gpu)
{
    g_autoptr(GString) cell = g_string_new(status_nodes_unavailability(gpu));
    const json_t *jobs = json_object_get(gpu, "jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        g_string_append(cell, cell->len ? "; " : "");
        if (client_number(job, "share") < 1)
            g_string_append_printf(cell, "%g for ", client_number(job, "share"));
        g_string_append_printf(cell, "job %" PRId64 " (%s, %s)", client_integer(job, "id"),
                               client_text(job, "team"), client_text(job, "user"));
    }
    if (*client_text(gpu, "taken"))
        g_string_append_printf(cell, "%s%s", cell->len ? "; " : "", client_text(gpu, "taken"));
    table_add(table, "%s", cell->len ? cell->str : "idle");
}

/* A column is left out if no row has a number of at least `least` for it. */
static bool any_has(const json_t *rows, const char *key, double least)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *value = json_object_get(json_array_get(rows, i), key);
        if (json_is_number(value) && json_number_value(value) >= least)
            return true;
    }
    return false;
}

static void add_utilisation(Table *table, const json_t *gpu)
{
    if (json_is_number(json_object_get(gpu, "utilisation")))
        table_add(table, "%g%%", client_number(gpu, "utilisation"));
    else
        table_add(table, "-");
}

static void print_gpus(const json_t *gpus)
{
    bool is_measured = any_has(gpus, "utilisation", 0);
    g_autoptr(Table) table = table_create(
        (const char *[]){">GPU", "MODEL", "USED BY", is_measured ? ">UTILISATION" : NULL, NULL});
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        const char *model = client_text(gpu, "model");
        table_add(table, "%" PRId64, client_integer(gpu, "index"));
        table_add(table, "%s%s", client_flag(gpu, "fake") ? "fake " : "",
                  *model ? model : "unknown");
        add_holders(table, gpu);
        if (is_measured)
            add_utilisation(table, gpu);
    }
    table_print(table);
}

/* "4", or where there are several models "4 H100, 2 A100". */
static void add_amount(Table *table, const json_t *team, const char *key)
{
    const json_t *pools = json_object_get(team, "pools");
    if (json_array_size(pools) < 2 || !client_number(team, key)) {
        table_add(table, "%g", client_number(team, key));
        return;
    }
    g_autoptr(GString) cell = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(pools); i++) {
        const json_t *pool = json_array_get(pools, i);
        if (client_number(pool, key))
            g_string_append_printf(cell, "%s%g %s", cell->len ? ", " : "", client_number(pool, key),
                                   client_text(pool, "model"));
    }
    table_add(table, "%s", cell->str);
}

static void add_budget(Table *table, const json_t *budget)
{
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "has used %.*f of %g GPU-hours this %s",
                    client_number(budget, "gpu_hours") < 10 ? 3 : 1,
                    client_number(budget, "used_gpu_hours"), client_number(budget, "gpu_hours"),
                    client_text(budget, "per"));
    if (client_flag(budget, "spent"))
        g_string_append_printf(
            note, ", and %s nothing more until %s",
            g_str_equal(client_text(budget, "then"), "stop-starting") ? "starts" : "borrows",
            print_moment(budget, "renews_at").text);
    else if (client_number(budget, "runs_out_at"))
        g_string_append_printf(note, "; at this rate they last until %s",
                               print_moment(budget, "runs_out_at").text);
    table_add_note(table, note->str);
}

static void print_teams(const json_t *teams)
{
    bool has_idle = any_has(teams, "idle_gpus", 1.0 / MILLI);
    g_autoptr(Table) table =
        table_create((const char *[]){"TEAM", ">OWNED", ">IN USE", ">BORROWED", ">LENT", ">WAITING",
                                      has_idle ? ">IN IDLE JOBS" : NULL, NULL});
    for (size_t i = 0; i < json_array_size(teams); i++) {
        const json_t *team = json_array_get(teams, i);
        table_add(table, "%s", client_text(team, "name"));
        add_amount(table, team, "owned");
        add_amount(table, team, "in_use");
        add_amount(table, team, "borrowed");
        add_amount(table, team, "lent");
        int64_t jobs = client_integer(team, "waiting_jobs");
        if (jobs)
            table_add(table, "%g in %" PRId64 " job%s", client_number(team, "waiting_gpus"), jobs,
                      jobs == 1 ? "" : "s");
        else
            table_add(table, "0");
        if (has_idle)
            table_add(table, "%g", client_number(team, "idle_gpus"));
        if (json_is_object(json_object_get(team, "budget")))
            add_budget(table, json_object_get(team, "budget"));
    }
    table_print(table);
}

static void print_status(const json_t *status)
{
    if (g_str_equal(client_text(status, "backend"), "kubernetes"))
        status_nodes_print(json_object_get(status, "gpus"));
    else
        print_gpus(json_object_get(status, "gpus"));
    status_strangers_print(json_object_get(status, "gpus"));
    const json_t *teams = json_object_get(status, "teams");
    if (json_array_size(teams)) {
        putchar('\n');
        print_teams(teams);
    }
    if (client_flag(status, "watch_only"))
        puts("\nThis service only watches: it shows the pods that other schedulers have placed.");
    else
        status_room_print(json_object_get(status, "room"));
    if (!*client_text(status, "policy"))
        puts("\nThere is no policy: each user is a team, and standard jobs are never preempted.");
    if (client_flag(status, "paused"))
        puts("\nPreemption is paused: owners wait for borrowers to finish, until 'gpuaas resume'.");
    if (json_is_string(json_object_get(status, "advisory"))) {
        g_autofree char *advisory = text_printable(client_text(status, "advisory"));
        printf("\nNote: %s\n", advisory);
    }
    const json_t *warnings = json_object_get(status, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        g_autofree char *warning = text_printable(json_string_value(json_array_get(warnings, i)));
        printf("%sWarning: %s\n", i ? "" : "\n", warning);
    }
}

static int run(int argc, char **argv)
{
    bool json = client_parse_json_flag(
        argc, argv,
        "Shows who holds each GPU, how many GPUs each team owns, uses, borrows, lends and "
        "waits for, and the largest job of yours that would start at once."
        "\vExample:\n"
        "  gpuaas status");
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) status = client_get("/status", &error);
    json_t *room = status ? client_get("/room", &error) : NULL;
    if (room)
        json_object_set_new(status, "room", room);
    return command_show(room ? status : NULL, error, json, print_status);
}

const Command cmd_status = {"status", "Show the GPUs and the teams", run};
