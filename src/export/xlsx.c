#include "export/xlsx.h"

#include <unistd.h>
#include <xlsxwriter.h>

#include "export/plain.h"

enum {
    HEADING_COLOR = 0x24364B,
    RULE_COLOR = 0xD0D5DB,
    LINE_POINTS = 15,
    TALLEST_ROW_POINTS = 409,
    CREATED_S = 946684800, /* 2000-01-01, where the library would put the time of day */
};

typedef struct {
    lxw_format *heading;
    lxw_format *text;
    lxw_format *number;
} Styles;

static lxw_format *add_cell_style(lxw_workbook *book)
{
    lxw_format *style = workbook_add_format(book);
    format_set_text_wrap(style);
    format_set_align(style, LXW_ALIGN_VERTICAL_TOP);
    format_set_border(style, LXW_BORDER_THIN);
    format_set_border_color(style, RULE_COLOR);
    return style;
}

static Styles add_styles(lxw_workbook *book)
{
    Styles styles = {add_cell_style(book), add_cell_style(book), add_cell_style(book)};
    format_set_bold(styles.heading);
    format_set_font_color(styles.heading, LXW_COLOR_WHITE);
    format_set_bg_color(styles.heading, HEADING_COLOR);
    format_set_align(styles.number, LXW_ALIGN_CENTER);
    /* What is typed later stays text too: version 1.10, or a note that starts with a dash. */
    format_set_num_format(styles.text, "@");
    return styles;
}

static void color_choice(lxw_workbook *book, lxw_worksheet *sheet, lxw_col_t column,
                         lxw_row_t last_row, const GridChoice *choice)
{
    g_autofree char *quoted = g_strdup_printf("\"%s\"", choice->text);
    lxw_conditional_format rule = {.type = LXW_CONDITIONAL_TYPE_CELL,
                                   .criteria = LXW_CONDITIONAL_CRITERIA_EQUAL_TO,
                                   .value_string = quoted,
                                   .format = workbook_add_format(book)};
    format_set_bg_color(rule.format, choice->color);
    worksheet_conditional_format_range(sheet, 1, column, last_row, column, &rule);
}

static void offer_choices(lxw_workbook *book, lxw_worksheet *sheet, lxw_col_t column,
                          lxw_row_t last_row, const GridChoice *choices)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (; choices->text; choices++) {
        g_ptr_array_add(texts, (char *)choices->text);
        color_choice(book, sheet, column, last_row, choices);
    }
    g_ptr_array_add(texts, NULL);
    lxw_data_validation list = {.validate = LXW_VALIDATION_TYPE_LIST,
                                .value_list = (void *)texts->pdata};
    worksheet_data_validation_range(sheet, 1, column, last_row, column, &list);
}

static void lay_out(lxw_workbook *book, lxw_worksheet *sheet, const Grid *grid)
{
    lxw_row_t last_row = grid_row_count(grid) - 1;
    lxw_col_t frozen = 0;
    for (size_t i = 0; i < grid_column_count(grid); i++) {
        const GridColumn *column = grid_column(grid, i);
        worksheet_set_column(sheet, i, i, (double)column->width, NULL);
        if (column->is_frozen)
            frozen = i + 1;
        if (column->choices && last_row > 0)
            offer_choices(book, sheet, i, last_row, column->choices);
    }
    worksheet_freeze_panes(sheet, 1, frozen);
    worksheet_autofilter(sheet, 0, 0, last_row, grid_column_count(grid) - 1);
    worksheet_set_landscape(sheet);
    worksheet_fit_to_pages(sheet, 1, 0);
    worksheet_repeat_rows(sheet, 0, 0);
}

static lxw_error write_cell(lxw_worksheet *sheet, const Styles *styles, const Grid *grid,
                            lxw_row_t row, lxw_col_t column)
{
    g_autofree char *text = plain_text(grid_cell(grid, row, column));
    if (grid_has_number(grid, row, column))
        return worksheet_write_number(sheet, row, column, g_ascii_strtod(text, NULL),
                                      styles->number);
    return worksheet_write_string(sheet, row, column, text, row ? styles->text : styles->heading);
}

/* A guess that leaves a tenth of each line for breaking between words. */
static size_t count_lines(const char *text, size_t width)
{
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
    size_t lines = 0;
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        lines += 1 + g_utf8_strlen(*paragraph, -1) * 10 / (MAX(width, 1) * 9);
    return lines;
}

/* LibreOffice doesn't fit rows to their wrapped text when it opens the file. */
static void fit_row(lxw_worksheet *sheet, const Grid *grid, lxw_row_t row)
{
    size_t most = 1;
    for (size_t i = 0; i < grid_column_count(grid); i++) {
        size_t lines = count_lines(grid_cell(grid, row, i), grid_column(grid, i)->width);
        most = MAX(most, lines);
    }
    worksheet_set_row(sheet, row, (double)MIN(most * LINE_POINTS, TALLEST_ROW_POINTS), NULL);
}

static bool add_sheet(lxw_workbook *book, const Styles *styles, const Grid *grid, GError **error)
{
    lxw_worksheet *sheet = workbook_add_worksheet(book, grid_title(grid));
    g_assert(sheet);
    lay_out(book, sheet, grid);
    for (size_t row = 0; row < grid_row_count(grid); row++) {
        fit_row(sheet, grid, row);
        for (size_t column = 0; column < grid_column_count(grid); column++) {
            lxw_error result = write_cell(sheet, styles, grid, row, column);
            if (result != LXW_NO_ERROR)
                return error_set(
                    error, ERROR_INPUT, "'%s' of '%.40s' doesn't fit a workbook, so choose CSV: %s",
                    grid_cell(grid, 0, column), grid_cell(grid, row, 0), lxw_strerror(result));
        }
    }
    return true;
}

static bool write_book(const char *path, const Grid *const *grids, GError **error)
{
    lxw_workbook *book = workbook_new(path);
    if (!book)
        g_error("out of memory");
    workbook_set_properties(book, &(lxw_doc_properties){.created = CREATED_S});
    Styles styles = add_styles(book);
    bool filled = true;
    for (; filled && *grids; grids++)
        filled = add_sheet(book, &styles, *grids, error);
    lxw_error result = workbook_close(book);
    return filled &&
           (result == LXW_NO_ERROR ||
            error_set(error, ERROR_FAILED, "cannot make the workbook: %s", lxw_strerror(result)));
}

/* This version of the library writes only to a path. */
bool xlsx_add_grids(GString *out, const Grid *const *grids, GError **error)
{
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("gpuaas-XXXXXX.xlsx", &path, error);
    if (file < 0)
        return false;
    close(file);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    bool made = write_book(path, grids, error) && g_file_get_contents(path, &bytes, &size, error);
    unlink(path);
    if (made)
        g_string_append_len(out, bytes, (gssize)size);
    return made;
}
