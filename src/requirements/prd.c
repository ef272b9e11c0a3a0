#include "requirements/prd.h"

#include "base/text.h"
#include "export/markup.h"
#include "export/plain.h"
#include "requirements/folder.h"
#include "requirements/report.h"

/* The first ones are numbered as CategoryKind is. */
enum {
    SUMMARY = KIND_COUNT,
    STATUS,
    PLACEHOLDER_COUNT,
};

static const char *const PLACEHOLDERS[PLACEHOLDER_COUNT + 1] = {
    [KIND_FUNCTIONAL] = "{{requirements functional}}",
    [KIND_NON_FUNCTIONAL] = "{{requirements non-functional}}",
    [SUMMARY] = "{{summary}}",
    [STATUS] = "{{status}}",
};

static void add_requirement(GString *out, const Requirement *requirement)
{
    markdown_add(out, "#### ", requirement->number, " ");
    markdown_add(out, "", requirement->title, "\n\n");
    markdown_add(out, "- **Category:** ", requirement->category->name, "\n");
    markdown_add(out, "- **Requirement:** ", requirement->sentence, "\n");
    markdown_add(out, "- **Keyword:** ", KEYWORDS[requirement->keyword].label, "\n");
    markdown_add(out, "- **What does it mean:** ", requirement->meaning, "\n");
    markdown_add(out, "- **Rationale / Use Case:** ", requirement->rationale, "\n");
    markdown_add(out, "- **Acceptance criterion:** ", requirement->acceptance, "\n");
    if (!requirement->applies_to[VENUE_SERVER])
        g_string_append(out, "- **Applies to:** clusters only\n");
    if (!requirement->applies_to[VENUE_KUBERNETES])
        g_string_append(out, "- **Applies to:** a single server only\n");
    g_string_append_c(out, '\n');
}

static void add_requirements(GString *out, const Comparison *comparison, CategoryKind kind)
{
    for (guint i = 0; i < comparison->requirements->len; i++) {
        const Requirement *requirement = comparison->requirements->pdata[i];
        if (requirement->category->kind != kind)
            continue;
        if (comparison_category_opened(comparison, i)) {
            markdown_add(out, "### ", requirement->category->name, "\n\n");
            markdown_add(out, "", requirement->category->summary, "\n\n");
        }
        add_requirement(out, requirement);
    }
}

/* With no category, the counts are of all. */
static void add_counts(Grid *grid, const Contract *contract, const Category *category)
{
    size_t counts[KEYWORD_COUNT] = {0};
    size_t total = 0;
    for (guint i = 0; i < contract->requirements->len; i++) {
        const Requirement *requirement = contract->requirements->pdata[i];
        if (!category || requirement->category == category) {
            counts[requirement->keyword]++;
            total++;
        }
    }
    grid_add(grid, category ? category->name : "All");
    grid_add(grid, category ? KINDS[category->kind].label : "");
    for (Keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++)
        grid_add_count(grid, counts[keyword]);
    grid_add_count(grid, total);
}

static void add_summary(GString *out, const Contract *contract)
{
    g_autoptr(Grid) grid = grid_create("Summary");
    grid_add_columns(grid, (GridColumn[]){{"Category"}, {"Kind"}}, 2);
    for (Keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++)
        grid_add_columns(grid, &(GridColumn){KEYWORDS[keyword].label, .is_number = true}, 1);
    grid_add_columns(grid, &(GridColumn){"Total", .is_number = true}, 1);
    for (guint i = 0; i < contract->categories->len; i++)
        add_counts(grid, contract, contract->categories->pdata[i]);
    add_counts(grid, contract, NULL);
    markdown_add_grid(out, grid);
}

static void fill(GString *out, const Comparison *comparison, int placeholder)
{
    size_t start = out->len;
    if (placeholder == SUMMARY)
        add_summary(out, comparison->contract);
    else if (placeholder == STATUS)
        report_add_markdown_status(out, comparison);
    else
        add_requirements(out, comparison, placeholder);
    /* The template has its own blank line after each. */
    if (out->len > start)
        g_string_truncate(out, out->len - 1);
}

static int find_placeholder(const char *line)
{
    g_autofree char *bare = g_strstrip(g_strdup(line));
    int placeholder = 0;
    while (placeholder < PLACEHOLDER_COUNT && !g_str_equal(bare, PLACEHOLDERS[placeholder]))
        placeholder++;
    return placeholder;
}

static void check_nothing_left_out(const Contract *contract, const bool *used, const char *path,
                                   Problems *problems)
{
    for (guint i = 0; i < contract->categories->len; i++) {
        const Category *category = contract->categories->pdata[i];
        if (!used[category->kind])
            problems_add(problems->flaws, path, 1, "'%s' is left out; add the line %s",
                         category->name, PLACEHOLDERS[category->kind]);
    }
}

void prd_add(GString *out, const char *folder, const Comparison *comparison, Problems *problems)
{
    GError *error = NULL;
    g_autofree char *text = folder_read_text(folder, PRD_TEMPLATE, &error);
    problems_take(problems, &error);
    if (!text)
        return;
    g_autofree char *path = g_build_filename(folder ? folder : "", PRD_TEMPLATE, NULL);
    g_autofree char *plain = plain_text(g_strchomp(text));
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    bool used[PLACEHOLDER_COUNT + 1] = {false};
    g_string_append(out,
                    "<!-- Generated by `gpuaas requirements prd`. Edit its sources: document.md "
                    "and the files beside it. -->\n\n");
    for (int i = 0; lines[i]; i++) {
        int placeholder = find_placeholder(lines[i]);
        used[placeholder] = true;
        if (placeholder < PLACEHOLDER_COUNT) {
            fill(out, comparison, placeholder);
        } else if (g_str_has_prefix(lines[i], "{{")) {
            g_autofree char *fix = text_suggest(lines[i], PLACEHOLDERS);
            problems_add(problems->errors, path, i + 1, "unknown placeholder '%.60s'; %s", lines[i],
                         fix);
        } else {
            g_string_append_printf(out, "%s\n", lines[i]);
        }
    }
    check_nothing_left_out(comparison->contract, used, path, problems);
}
