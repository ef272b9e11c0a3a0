/* The comparison as one page that loads nothing. All of it is there without JavaScript; the script
 * in page/ only hides what the filters leave out. */
#include "base/embedded.h"
#include "export/markup.h"
#include "requirements/report.h"

extern const EmbeddedFile COMPARISON_PAGE[];

static void add_head(GString *out, const Comparison *comparison)
{
    g_autofree char *scope = comparison_describe_scope(comparison);
    g_string_append_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>GPUaaS technology comparison</title>\n<style>\n%s</style>\n"
        "</head>\n<body>\n",
        embedded_find(COMPARISON_PAGE, "style.css")->bytes);
    html_add(
        out,
        "<h1>GPUaaS technology comparison</h1>\n"
        "<p class=\"quiet\">%s A MUST that is only partially supported counts as failed.</p>\n",
        scope);
}

static void add_musts(GString *out, const Standing *standing)
{
    html_add(out, "<td><details><summary><b>%zu failed</b>, %u not evaluated</summary>",
             standing_failed_count(standing), standing->musts[SUPPORT_NOT_EVALUATED]->len);
    for (const MustList *list = MUST_LISTS; list->label; list++) {
        const GPtrArray *numbers = standing->musts[list->support];
        html_add(out, "<p>%s:%s", list->label, numbers->len ? "" : " none");
        for (guint i = 0; i < numbers->len; i++)
            html_add(out, " <a href=\"#%s\">%s</a>", (const char *)numbers->pdata[i],
                     (const char *)numbers->pdata[i]);
        html_add(out, "</p>");
    }
    html_add(out, "</details></td>");
}

static void add_standing(GString *out, const Comparison *comparison, guint index)
{
    const Technology *technology = comparison->technologies->pdata[index];
    g_autoptr(Standing) standing = standing_create(comparison, technology);
    html_add(out,
             "<tr data-technology=\"%u\"><th scope=\"row\">%s<small>%s</small></th>"
             "<td><div class=\"bar\">",
             index, technology->name, technology->version);
    for (Support support = 0; support < SUPPORT_COUNT; support++)
        if (standing->counts[support])
            html_add(out, "<span class=\"%s\" style=\"flex-grow: %zu\" title=\"%s\">%zu</span>",
                     SUPPORTS[support].name, standing->counts[support], SUPPORTS[support].label,
                     standing->counts[support]);
    html_add(out, "</div></td>");
    add_musts(out, standing);
    html_add(out, "<td class=\"quiet\">%s</td></tr>\n", technology->basis);
}

static void add_standings(GString *out, const Comparison *comparison)
{
    html_add(out, "<table id=\"standings\">\n<thead><tr><th>Technology</th><th>");
    for (Support support = 0; support < SUPPORT_COUNT; support++)
        html_add(out, "<span class=\"key %s\">%s</span> ", SUPPORTS[support].name,
                 SUPPORTS[support].label);
    html_add(out, "</th><th>MUSTs</th><th>Basis</th></tr></thead>\n<tbody>\n");
    for (guint i = 0; i < comparison->technologies->len; i++)
        add_standing(out, comparison, i);
    html_add(out, "</tbody>\n</table>\n");
}

static void add_select(GString *out, const char *name, const char *label, const Word *words,
                       int count)
{
    html_add(out, "<label>%s <select name=\"%s\"><option value=\"\">All</option>", label, name);
    for (int i = 0; i < count; i++)
        html_add(out, "<option value=\"%s\">%s</option>", words[i].name, words[i].label);
    html_add(out, "</select></label>\n");
}

static void add_filters(GString *out, const Comparison *comparison)
{
    g_autofree Word *categories = g_new0(Word, comparison->requirements->len);
    int category_count = 0;
    for (guint i = 0; i < comparison->requirements->len; i++) {
        const Category *category = comparison_category_opened(comparison, i);
        if (category)
            categories[category_count++] = (Word){category->name, category->name};
    }
    html_add(out, "<form id=\"filters\" hidden>\n"
                  "<label>Search <input type=\"search\" name=\"search\"></label>\n");
    add_select(out, "category", "Category", categories, category_count);
    add_select(out, "keyword", "Keyword", KEYWORDS, KEYWORD_COUNT);
    add_select(out, "status", "Status", SUPPORTS, SUPPORT_COUNT);
    html_add(out, "<label><input type=\"checkbox\" name=\"notes\"> All notes</label>\n<fieldset>");
    for (guint i = 0; i < comparison->technologies->len; i++)
        html_add(out,
                 "<label><input type=\"checkbox\" name=\"technology\" value=\"%u\" checked> %s"
                 "</label>\n",
                 i, ((const Technology *)comparison->technologies->pdata[i])->name);
    html_add(out, "<output name=\"count\" class=\"quiet\"></output></fieldset>\n</form>\n");
}

static void add_details(GString *out, const Comparison *comparison, const Requirement *requirement)
{
    html_add(out,
             "<tr class=\"details\"><td colspan=\"%u\"><dl><dt>Requirement</dt><dd>%s</dd>"
             "<dt>What does it mean</dt><dd>%s</dd><dt>Rationale</dt><dd>%s</dd>"
             "<dt>Acceptance</dt><dd>%s</dd></dl>\n<table>",
             comparison->technologies->len + 2, requirement->sentence, requirement->meaning,
             requirement->rationale, requirement->acceptance);
    for (guint i = 0; i < comparison->technologies->len; i++) {
        const Technology *technology = comparison->technologies->pdata[i];
        Rating rating = technology_rating(technology, requirement);
        html_add(out,
                 "<tr data-technology=\"%u\"><th scope=\"row\">%s</th><td><span class=\"key %s\">%s"
                 "</span></td><td class=\"note\">%s<small>%s</small></td></tr>\n",
                 i, technology->name, SUPPORTS[rating.support].name, SUPPORTS[rating.support].label,
                 rating.note, rating.source);
    }
    html_add(out, "</table></td></tr>\n");
}

static void add_requirement(GString *out, const Comparison *comparison,
                            const Requirement *requirement)
{
    const char *keyword = KEYWORDS[requirement->keyword].name;
    html_add(out,
             "<tbody class=\"requirement\" id=\"%s\" data-category=\"%s\" data-keyword=\"%s\">\n"
             "<tr><th scope=\"row\"><button type=\"button\"><span class=\"number\">%s</span> %s"
             "</button></th><td class=\"keyword\">%s</td>",
             requirement->number, requirement->category->name, keyword, requirement->number,
             requirement->title, keyword);
    for (guint i = 0; i < comparison->technologies->len; i++) {
        Rating rating = technology_rating(comparison->technologies->pdata[i], requirement);
        const Word *support = &SUPPORTS[rating.support];
        html_add(out, "<td data-technology=\"%u\" class=\"status %s\" title=\"%s\">%s</td>", i,
                 support->name, rating.note, support->label);
    }
    html_add(out, "</tr>\n");
    add_details(out, comparison, requirement);
    html_add(out, "</tbody>\n");
}

static void add_matrix(GString *out, const Comparison *comparison)
{
    html_add(out, "<table id=\"matrix\">\n<thead><tr><th>Requirement</th><th>Keyword</th>");
    for (guint i = 0; i < comparison->technologies->len; i++)
        html_add(out, "<th data-technology=\"%u\">%s</th>", i,
                 ((const Technology *)comparison->technologies->pdata[i])->name);
    html_add(out, "</tr></thead>\n");
    for (guint i = 0; i < comparison->requirements->len; i++) {
        const Category *category = comparison_category_opened(comparison, i);
        if (category)
            html_add(out,
                     "<tbody class=\"category\" data-category=\"%s\"><tr><th colspan=\"%u\">%s "
                     "<span class=\"quiet\">%s</span></th></tr></tbody>\n",
                     category->name, comparison->technologies->len + 2, category->name,
                     KINDS[category->kind].label);
        add_requirement(out, comparison, comparison->requirements->pdata[i]);
    }
    html_add(out, "</table>\n");
}

void report_add_html(GString *out, const Comparison *comparison)
{
    add_head(out, comparison);
    add_standings(out, comparison);
    add_filters(out, comparison);
    add_matrix(out, comparison);
    g_string_append_printf(out, "<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
                           embedded_find(COMPARISON_PAGE, "filters.js")->bytes);
}
