/* The comparison for spreadsheets. CSV has one table, so each of its rows stands by itself. */
#include "export/csv.h"
#include "export/xlsx.h"
#include "requirements/report.h"

static const GridColumn REQUIREMENT_COLUMNS[] = {
    {"Number", 11},      {"Title", 26, .is_frozen = true}, {"Category", 20}, {"Keyword", 12},
    {"Requirement", 56},
};

static Grid *create_with_requirements(const char *title)
{
    Grid *grid = grid_create(title);
    grid_add_columns(grid, REQUIREMENT_COLUMNS, G_N_ELEMENTS(REQUIREMENT_COLUMNS));
    return grid;
}

static void add_requirement(Grid *grid, const Requirement *requirement)
{
    grid_add(grid, requirement->number);
    grid_add(grid, requirement->title);
    grid_add(grid, requirement->category->name);
    grid_add(grid, KEYWORDS[requirement->keyword].label);
    grid_add(grid, requirement->sentence);
}

static const char *unmet_must(const Requirement *requirement, Support support)
{
    if (requirement->keyword != KEYWORD_MUST || support == SUPPORT_FULL)
        return "";
    return support_fails(support) ? "failed" : "not evaluated";
}

static void add_rating(Grid *grid, const Requirement *requirement, const Technology *technology,
                       bool with_basis)
{
    Rating rating = technology_rating(technology, requirement);
    add_requirement(grid, requirement);
    grid_add(grid, technology->name);
    grid_add(grid, SUPPORTS[rating.support].label);
    grid_add(grid, rating.note);
    grid_add(grid, rating.source);
    grid_add(grid, unmet_must(requirement, rating.support));
    if (with_basis) {
        grid_add(grid, technology->version);
        grid_add(grid, technology->basis);
    }
}

static Grid *create_ratings(const Comparison *comparison, bool with_basis)
{
    static const GridColumn COLUMNS[] = {
        {"Technology", 15}, {"Status", 20, SUPPORT_CHOICES}, {"Notes", 56}, {"Source", 60},
        {"Unmet MUST", 16},
    };
    static const GridColumn BASIS_COLUMNS[] = {{"Version"}, {"Basis"}};
    Grid *grid = create_with_requirements("Notes and sources");
    grid_add_columns(grid, COLUMNS, G_N_ELEMENTS(COLUMNS));
    if (with_basis)
        grid_add_columns(grid, BASIS_COLUMNS, G_N_ELEMENTS(BASIS_COLUMNS));
    for (guint i = 0; i < comparison->requirements->len; i++)
        for (guint j = 0; j < comparison->technologies->len; j++)
            add_rating(grid, comparison->requirements->pdata[i], comparison->technologies->pdata[j],
                       with_basis);
    return grid;
}

static Grid *create_matrix(const Comparison *comparison)
{
    const GPtrArray *technologies = comparison->technologies;
    Grid *grid = create_with_requirements("Matrix");
    for (guint j = 0; j < technologies->len; j++) {
        const Technology *technology = technologies->pdata[j];
        grid_add_columns(grid, &(GridColumn){technology->name, 19, SUPPORT_CHOICES}, 1);
    }
    for (guint i = 0; i < comparison->requirements->len; i++) {
        const Requirement *requirement = comparison->requirements->pdata[i];
        add_requirement(grid, requirement);
        for (guint j = 0; j < technologies->len; j++)
            grid_add(
                grid,
                SUPPORTS[technology_rating(technologies->pdata[j], requirement).support].label);
    }
    return grid;
}

static void add_standing(Grid *grid, const Comparison *comparison, const Technology *technology)
{
    g_autoptr(Standing) standing = standing_create(comparison, technology);
    grid_add(grid, technology->name);
    grid_add(grid, technology->version);
    grid_add(grid, technology->basis);
    for (Support support = 0; support < SUPPORT_COUNT; support++)
        grid_add_count(grid, standing->counts[support]);
    for (const MustList *list = MUST_LISTS; list->label; list++) {
        g_autofree char *numbers = standing_join_musts(standing, list->support);
        grid_add(grid, numbers);
    }
}

static Grid *create_summary(const Comparison *comparison)
{
    static const GridColumn COLUMNS[] = {
        {"Technology", 15, .is_frozen = true}, {"Version", 18}, {"Basis", 48}};
    Grid *grid = grid_create("Summary");
    grid_add_columns(grid, COLUMNS, G_N_ELEMENTS(COLUMNS));
    for (Support support = 0; support < SUPPORT_COUNT; support++)
        grid_add_columns(grid, &(GridColumn){SUPPORTS[support].label, 15, .is_number = true}, 1);
    for (const MustList *list = MUST_LISTS; list->label; list++)
        grid_add_columns(grid, &(GridColumn){list->label, 36}, 1);
    for (guint j = 0; j < comparison->technologies->len; j++)
        add_standing(grid, comparison, comparison->technologies->pdata[j]);
    return grid;
}

void report_add_csv(GString *out, const Comparison *comparison)
{
    g_autoptr(Grid) ratings = create_ratings(comparison, true);
    csv_add_grid(out, ratings);
}

bool report_add_xlsx(GString *out, const Comparison *comparison, GError **error)
{
    g_autoptr(Grid) summary = create_summary(comparison);
    g_autoptr(Grid) matrix = create_matrix(comparison);
    g_autoptr(Grid) ratings = create_ratings(comparison, false);
    return xlsx_add_grids(out, (const Grid *[]){summary, matrix, ratings, NULL}, error);
}
