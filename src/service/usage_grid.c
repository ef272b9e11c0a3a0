#include "service/usage_grid.h"

static const GridColumn FIGURES[] = {
    {"owned", 14, .is_number = true},      {"used", 14, .is_number = true},
    {"guaranteed", 14, .is_number = true}, {"borrowed", 14, .is_number = true},
    {"lent", 14, .is_number = true},       {"idle", 14, .is_number = true},
    {"lost", 14, .is_number = true},       {"estimated", 14, .is_number = true},
    {"cost", 14, .is_number = true},
};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* The last, the cost, only where there are prices. */
static size_t count_figures(const json_t *usage)
{
    return G_N_ELEMENTS(FIGURES) - !*text_of(usage, "currency");
}

/* Enough for the reader to see something in a short period, or to add up a file. */
static int choose_decimals(const json_t *usage, bool is_for_file)
{
    const json_t *total = json_object_get(usage, "total");
    if (is_for_file)
        return 9;
    return MAX(number_of(total, "owned"), number_of(total, "used")) < 10 ? 4 : 2;
}

static void add_figures(Grid *grid, const json_t *usage, const json_t *row, int decimals)
{
    for (size_t i = 0; i < count_figures(usage); i++) {
        g_autofree char *text =
            g_strdup_printf("%.*f", decimals, number_of(row, FIGURES[i].heading));
        grid_add(grid, text);
    }
}

Grid *usage_grid_create(const json_t *usage, bool is_for_file)
{
    const json_t *by = json_object_get(usage, "by");
    const json_t *rows = json_object_get(usage, "rows");
    const char *currency = is_for_file ? text_of(usage, "currency") : "";
    int decimals = choose_decimals(usage, is_for_file);
    Grid *grid = grid_create("GPU-hours");
    for (size_t i = 0; i < json_array_size(by); i++)
        grid_add_columns(grid, &(GridColumn){json_string_value(json_array_get(by, i)), 24}, 1);
    grid_add_columns(grid, FIGURES, count_figures(usage));
    if (*currency)
        grid_add_columns(grid, &(GridColumn){"currency", 12}, 1);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (size_t j = 0; j < json_array_size(by); j++)
            grid_add(grid, text_of(json_array_get(rows, i), grid_column(grid, j)->heading));
        add_figures(grid, usage, json_array_get(rows, i), decimals);
        if (*currency)
            grid_add(grid, currency);
    }
    /* In a file it would be counted twice by whoever adds up a column. */
    if (!is_for_file && json_array_size(rows) != 1) {
        for (size_t j = 0; j < json_array_size(by); j++)
            grid_add(grid, j ? " " : "(total)");
        add_figures(grid, usage, json_object_get(usage, "total"), decimals);
    }
    return grid;
}
