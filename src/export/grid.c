#include "export/grid.h"

struct Grid {
    const char *title;
    GArray *columns;
    GPtrArray *cells; /* row after row */
};

Grid *grid_create(const char *title)
{
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){title, g_array_new(FALSE, FALSE, sizeof(GridColumn)),
                   g_ptr_array_new_with_free_func(g_free)};
    return grid;
}

void grid_destroy(Grid *grid)
{
    if (!grid)
        return;
    g_array_unref(grid->columns);
    g_ptr_array_unref(grid->cells);
    g_free(grid);
}

void grid_add_columns(Grid *grid, const GridColumn *columns, size_t count)
{
    g_assert(grid->cells->len == grid->columns->len);
    g_array_append_vals(grid->columns, columns, count);
    for (size_t i = 0; i < count; i++)
        grid_add(grid, columns[i].heading);
}

void grid_add(Grid *grid, const char *text)
{
    g_ptr_array_add(grid->cells, g_strdup(text));
}

void grid_add_count(Grid *grid, size_t count)
{
    g_ptr_array_add(grid->cells, g_strdup_printf("%zu", count));
}

const char *grid_title(const Grid *grid)
{
    return grid->title;
}

size_t grid_column_count(const Grid *grid)
{
    return grid->columns->len;
}

const GridColumn *grid_column(const Grid *grid, size_t column)
{
    return &g_array_index(grid->columns, GridColumn, column);
}

size_t grid_row_count(const Grid *grid)
{
    g_assert(grid->columns->len && grid->cells->len % grid->columns->len == 0);
    return grid->cells->len / grid->columns->len;
}

const char *grid_cell(const Grid *grid, size_t row, size_t column)
{
    return grid->cells->pdata[row * grid->columns->len + column];
}

bool grid_has_number(const Grid *grid, size_t row, size_t column)
{
    const char *text = grid_cell(grid, row, column);
    if (!row || !grid_column(grid, column)->is_number || !g_ascii_isdigit(text[*text == '-']))
        return false;
    char *end = NULL;
    g_ascii_strtod(text, &end);
    return !*end;
}
