#include "whatif/page.h"

#include "base/embedded.h"
#include "export/markup.h"
#include "whatif/charts.h"
#include "whatif/conclusion.h"
#include "whatif/phrases.h"
#include "whatif/standings.h"
#include "whatif/tables.h"
#include "whatif/trust.h"

extern const EmbeddedFile WHAT_IF_PAGE[];

enum {
    MOST_OPEN_TEAMS = 16
};

static void add_head(GString *out, const char *jobs)
{
    g_string_append_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<style>\n%s</style>\n",
        embedded_find(WHAT_IF_PAGE, "style.css")->bytes);
    html_add(out, "<title>What if GPUs are shared: %s</title>\n</head>\n", jobs);
}

/* No line ends between a number and its unit. */
static void add_sentence(GString *out, const char *element, const char *text)
{
    g_autoptr(GRegex) gap = g_regex_new("(?<=\\d) (?=(s|min|h|days|[A-Z]{3})\\b)", 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *unbroken = g_regex_replace_literal(gap, valid, -1, 0, "\u00a0", 0, NULL);
    html_add(out, "<%s>%s</%s>\n", element, unbroken, element);
}

static void add_list(GString *out, GStrv sentences)
{
    html_add(out, "<ul>");
    for (char **sentence = sentences; *sentence; sentence++)
        add_sentence(out, "li", *sentence);
    html_add(out, "</ul>\n");
    g_strfreev(sentences);
}

/* A row with nothing in its first cell is of the same group as the one above. */
static size_t group_size(const Grid *grid, size_t first)
{
    size_t row = first + 1;
    while (row < grid_row_count(grid) && !*grid_cell(grid, row, 0))
        row++;
    return row - first;
}

static void add_row(GString *out, const Grid *grid, size_t row, size_t from_column)
{
    for (size_t i = from_column; i < grid_column_count(grid); i++) {
        const char *text = grid_cell(grid, row, i);
        bool is_number = grid_column(grid, i)->is_number;
        if (!row)
            html_add(out, "<th scope=\"col\" class=\"%s\">%s</th>", is_number ? "number" : "name",
                     text);
        else
            html_add(out, is_number ? "<td>%s</td>" : "<th scope=\"row\">%s</th>", text);
    }
    html_add(out, "</tr>\n");
}

/* It frees the grid. */
static void add_table(GString *out, Grid *grid)
{
    html_add(out,
             "<div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"%s\"><table>\n"
             "<thead><tr>",
             grid_title(grid));
    add_row(out, grid, 0, 0);
    html_add(out, "</thead>\n");
    for (size_t first = 1, size = 0; first < grid_row_count(grid); first += size) {
        size = group_size(grid, first);
        html_add(out, "<tbody><tr><th scope=\"%s\" rowspan=\"%zu\">%s</th>",
                 size > 1 ? "rowgroup" : "row", size, grid_cell(grid, first, 0));
        for (size_t row = first; row < first + size; row++) {
            g_string_append(out, row > first ? "<tr>" : "");
            add_row(out, grid, row, 1);
        }
        html_add(out, "</tbody>\n");
    }
    html_add(out, "</table></div>\n");
    grid_destroy(grid);
}

static void add_team_tables(GString *out, const Study *study,
                            Grid *(*tabulate)(const Study *, const TeamId *, size_t))
{
    g_autoptr(GArray) ranked = standings_rank_teams(study);
    const TeamId *teams = (const TeamId *)(void *)ranked->data;
    size_t open = MIN(ranked->len, MOST_OPEN_TEAMS);
    add_table(out, tabulate(study, teams, open));
    if (open == ranked->len)
        return;
    html_add(out, "<details><summary>%s</summary>\n",
             phrase_things((int64_t)(ranked->len - open), "more team").text);
    add_table(out, tabulate(study, teams + open, ranked->len - open));
    html_add(out, "</details>\n");
}

static void open_section(GString *out, const char *id, const char *title, const char *lead)
{
    html_add(out, "</section>\n<section id=\"%s\"><h2>%s</h2>\n<p class=\"quiet\">%s</p>\n", id,
             title, lead);
}

static void add_key_figure(GString *out, const char *name, Phrase figure, const char *before,
                           Phrase other)
{
    html_add(out, "<div><dt>%s</dt><dd><b>%s</b> %s %s</dd></div>\n", name, figure.text, before,
             other.text);
}

static void add_key_figures(GString *out, const Study *study)
{
    const Outcome *alone = study->outcomes;
    const Outcome *first = &study->outcomes[1];
    if (!first->total.compared)
        return;
    html_add(out, "<dl class=\"key\">\n");
    add_key_figure(out, "Mean wait", phrase_time(first->total.mean_wait),
                   "alone:", phrase_time(alone->total.mean_wait));
    add_key_figure(out, "GPU-hours gained", phrase_change(standing_gained(&first->total)),
                   study->priced ? "worth" : "on top of",
                   study->priced ? phrase_money(study, standing_gained_worth(&first->total))
                                 : phrase_amount(alone->total.hours.work));
    add_key_figure(out, "GPUs in use",
                   phrase_share(first->total.hours.held, first->capacity_gpu_hours),
                   "alone:", phrase_share(alone->total.hours.held, alone->capacity_gpu_hours));
    add_key_figure(out, "Jobs worse off", phrase_count(first->total.worse_off),
                   "better off:", phrase_count(first->total.better_off));
    html_add(out, "</dl>\n");
}

static void add_conclusion(GString *out, const Study *study, const char *jobs, const json_t *replay)
{
    g_autofree char *headline = conclusion_headline(study);
    html_add(out,
             "<section id=\"conclusion\"><p class=\"quiet\">What if GPUs are shared? A simulation "
             "of %s over %s, from %s.",
             phrase_things(study->outcomes->total.jobs, "job").text,
             phrase_time(study->period.until - study->period.from).text, jobs);
    if (study->has_dates)
        html_add(out, "<br>%s", phrase_dates(study).text);
    html_add(out, "</p>\n");
    add_sentence(out, "h1", headline);
    if (replay)
        html_add(out,
                 "<p class=\"trust%s\"><b>%s</b> %s <a href=\"#replay\">See the check</a></p>\n",
                 trust_is_low(replay) ? " low" : "", trust_label(replay), trust_summary(replay));
    add_key_figures(out, study);
    g_autofree char *choice = conclusion_choice(study);
    if (choice)
        add_sentence(out, "p", choice);
    html_add(out, "<div class=\"findings\">\n");
    for (size_t i = 1; i < study->outcome_count; i++) {
        html_add(out, "<article><h2><b>%s</b> %s</h2>\n", study->outcomes[i].name,
                 study->outcomes[i].label);
        add_list(out, conclusion_findings(study, &study->outcomes[i]));
        html_add(out, "</article>\n");
    }
    html_add(out, "</div>\n");
}

static void add_charts(GString *out, const Study *study)
{
    open_section(out, "allocation", "Who uses the GPUs",
                 "The GPUs that each team holds as time passes, stacked in the order of the key. "
                 "The dashed line is how many there are, on average.");
    charts_add_allocation(out, study);
    int64_t compared = study->outcomes->total.compared;
    g_autofree char *lead =
        g_strdup_printf("The share of jobs by their time in the queue, out of the same %s in each "
                        "case: those that finish in all of them.",
                        phrase_things(compared, "job").text);
    open_section(out, "waits", "How long jobs wait",
                 compared ? lead
                          : "No job finishes in every case, so there is nothing to compare.");
    if (compared)
        charts_add_waits(out, study);
    open_section(
        out, "loans", "Who lends to whom",
        "In GPU-hours. What a team holds beyond what it owns comes first from GPUs that no "
        "team owns, and then from the other owners, in proportion to what each could lend "
        "at that moment.");
    for (size_t i = 1; i < study->outcome_count; i++)
        charts_add_loans(out, study, &study->outcomes[i]);
}

static void add_replay(GString *out, const json_t *replay)
{
    g_autofree char *evidence = trust_evidence(replay);
    open_section(out, "replay", "How far to trust it", evidence);
    add_table(out, trust_table(replay));
    for (const TrustNotes *notes = TRUST_NOTES; notes < TRUST_NOTES + TRUST_NOTES_COUNT; notes++) {
        g_auto(GStrv) sentences = notes->list(replay);
        if (!*sentences)
            continue;
        html_add(out, "<h3>%s</h3>\n", notes->title);
        add_list(out, g_steal_pointer(&sentences));
    }
}

void page_add(GString *out, const Study *study, const char *jobs, const json_t *replay)
{
    add_head(out, jobs);
    html_add(out, "<body>\n<main>\n");
    add_conclusion(out, study, jobs, replay);
    open_section(
        out, "overview", "Side by side",
        "Alone is every team on the machines that it owns, with nothing shared. A GPU-hour "
        "is one GPU for one hour.");
    add_table(out, tables_overview(study));
    add_charts(out, study);
    open_section(out, "teams", "Team by team",
                 "Any team that is worse off comes first, and then the largest. P99 is the longest "
                 "wait of 99 jobs in 100.");
    add_team_tables(out, study, tables_teams);
    if (study->priced) {
        open_section(out, "money", "In money",
                     "What each team's work is worth, how much of that it gains by sharing, what "
                     "its stopped jobs lose, and what the policy's prices would charge it for "
                     "guaranteed, borrowed and idle GPUs.");
        add_team_tables(out, study, tables_money);
    }
    if (replay)
        add_replay(out, replay);
    open_section(out, "basis", "What this rests on",
                 "The scenarios are simulated by gpuaas, with the scheduler that its service runs. "
                 "The jobs are the same in each, though people who wait less tend to submit more, "
                 "and a job takes as long on one model of GPU as on another.");
    add_list(out, conclusion_basis(study));
    html_add(out, "</section>\n</main>\n</body>\n</html>\n");
}
