/* gpuaas inventory: every GPU, with its health and its holders. */
#include <inttypes.h>

#include "cli/client.h"
#include "cli/report.h"

static void add_holders(Grid *grid, const json_t *jobs)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        g_string_append_printf(cell, "%s%s", i ? "; " : "", client_text(job, "team"));
        if (client_integer(job, "id"))
            g_string_append_printf(cell, " (job %" PRId64 ", %s)", client_integer(job, "id"),
                                   client_text(job, "user"));
        if (client_number(job, "share") < 1)
            g_string_append_printf(cell, " has %g", client_number(job, "share"));
    }
    grid_add(grid, cell->str);
}

static void add_gpu(Grid *grid, const json_t *gpu)
{
    int64_t mib = client_integer(gpu, "memory_mib");
    g_autofree char *memory = mib ? g_strdup_printf("%" PRId64 " MiB", mib) : g_strdup("");
    const char *fault = client_text(gpu, "fault");
    grid_add(grid, client_text(gpu, "node"));
    grid_add_count(grid, (size_t)client_integer(gpu, "index"));
    report_add_cell(grid, "%s%s", client_flag(gpu, "fake") ? "fake " : "",
                    client_text(gpu, "model"));
    grid_add(grid, memory);
    grid_add(grid, client_text(gpu, "uuid"));
    report_add_cell(grid, "%s%s%s", client_text(gpu, "health"), *fault ? ": " : "", fault);
    add_holders(grid, json_object_get(gpu, "jobs"));
}

static int run_inventory(int argc, char **argv)
{
    static const struct argp_option OPTIONS[] = {REPORT_OUTPUT_OPTIONS, {0}};
    static const struct argp PARSER = {OPTIONS, report_parse_option, NULL,
                                       "Lists every GPU with its health and who holds it."
                                       "\vExample:\n"
                                       "  gpuaas inventory --format csv"};
    static const GridColumn COLUMNS[] = {
        {"node", 24},    {"gpu", 8, .is_number = true},
        {"model", 28},   {"memory", 12},
        {"uuid", 44},    {"health", 24},
        {"held by", 40},
    };
    g_auto(Report) report = report_create(OPTIONS);
    client_parse(&PARSER, argc, argv, &report);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) gpus = client_get("/inventory", &error);
    if (!gpus)
        return command_fail(error);
    if (report.format == REPORT_JSON)
        return report_write_json(&report, gpus);
    g_autoptr(Grid) grid = grid_create("GPUs");
    grid_add_columns(grid, COLUMNS, G_N_ELEMENTS(COLUMNS));
    for (size_t i = 0; i < json_array_size(gpus); i++)
        add_gpu(grid, json_array_get(gpus, i));
    return report_write_grid(&report, grid);
}

const Command cmd_inventory = {"inventory", "List every GPU with its health and holder",
                               run_inventory};
