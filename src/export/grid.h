/* A table of text, built once and then written as CSV, XLSX or Markdown. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *text;
    uint32_t color; /* 0xRRGGBB, behind a cell that holds this text */
} GridChoice;

typedef struct {
    const char *heading;
    size_t width;              /* in a spreadsheet, in characters */
    const GridChoice *choices; /* for a drop-down, ending with one that has no text; or NULL */
    bool is_number;
    bool is_frozen; /* it and those before it stay in view */
} GridColumn;

typedef struct Grid Grid;

Grid *grid_create(const char *title);
void grid_destroy(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_destroy)

/* Columns come before any cell. Their headings and choices, like the title, are not copied. */
void grid_add_columns(Grid *grid, const GridColumn *columns, size_t count);

/* Each fills the next cell, from left to right and then on a new row. */
void grid_add(Grid *grid, const char *text);
void grid_add_count(Grid *grid, size_t count);

const char *grid_title(const Grid *grid);
size_t grid_column_count(const Grid *grid);
const GridColumn *grid_column(const Grid *grid, size_t column);

/* Row 0 holds the headings. */
size_t grid_row_count(const Grid *grid);
const char *grid_cell(const Grid *grid, size_t row, size_t column);
/* Whether a cell is a number, in a column of them. Any other is text, whatever its column says. */
bool grid_has_number(const Grid *grid, size_t row, size_t column);
