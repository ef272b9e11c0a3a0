#include "cli/simulate_study.h"

#include <unistd.h>

#include "cli/print.h"
#include "cli/report.h"
#include "cli/simulate_report.h"
#include "cli/wrap.h"
#include "whatif/conclusion.h"
#include "whatif/standings.h"
#include "whatif/tables.h"
#include "whatif/trust.h"

enum {
    INDENT = 3
};

/* In a pipe it stays on one line, for grep. */
static void print_sentence(int indent, const char *text)
{
    g_auto(GStrv) lines =
        wrap_lines(text, isatty(STDOUT_FILENO) ? wrap_terminal_width() - indent : G_MAXINT);
    for (char **line = lines; *line; line++)
        printf("%*s%s\n", indent, "", *line);
}

static void print_sentences(int indent, GStrv sentences)
{
    for (char **sentence = sentences; *sentence; sentence++)
        print_sentence(indent, *sentence);
    g_strfreev(sentences);
}

/* It frees the grid. */
static void print_grid(Grid *grid)
{
    putchar('\n');
    report_write_grid(&(Report){.format = REPORT_TABLE}, grid);
    grid_destroy(grid);
}

/* The terminal has no cells that span rows, so each row names its team. */
static void print_by_team(Grid *grid)
{
    Grid *named = grid_create(grid_title(grid));
    for (size_t i = 0; i < grid_column_count(grid); i++)
        grid_add_columns(named, grid_column(grid, i), 1);
    const char *team = "";
    for (size_t row = 1; row < grid_row_count(grid); row++) {
        team = *grid_cell(grid, row, 0) ? grid_cell(grid, row, 0) : team;
        for (size_t i = 0; i < grid_column_count(grid); i++)
            grid_add(named, i ? grid_cell(grid, row, i) : team);
    }
    print_grid(named);
    grid_destroy(grid);
}

static void print_replay(const json_t *replay)
{
    g_autofree char *evidence = trust_evidence(replay);
    putchar('\n');
    print_sentence(0, evidence);
    print_by_team(trust_table(replay));
    for (const TrustNotes *notes = TRUST_NOTES; notes < TRUST_NOTES + TRUST_NOTES_COUNT; notes++) {
        g_auto(GStrv) sentences = notes->list(replay);
        if (*sentences)
            printf("\n%s:\n", notes->title);
        print_sentences(INDENT, g_steal_pointer(&sentences));
    }
}

void simulate_study_print(const Study *study, Summary *const *summaries, const json_t *replay)
{
    g_autofree char *headline = conclusion_headline(study);
    g_autofree char *choice = conclusion_choice(study);
    print_sentence(0, headline);
    if (replay) {
        g_autofree char *trust = g_strjoin(" ", trust_label(replay), trust_summary(replay), NULL);
        print_sentence(0, trust);
    }
    if (choice)
        print_sentence(0, choice);
    for (size_t i = 1; i < study->outcome_count; i++) {
        const Outcome *outcome = &study->outcomes[i];
        putchar('\n');
        print_line("%s: %s", outcome->name, outcome->label);
        print_sentences(INDENT, conclusion_findings(study, outcome));
        if (study->outcome_count > 2)
            simulate_report_setbacks(&outcome->scenario, summaries[i - 1], INDENT);
    }
    print_grid(tables_overview(study));
    g_autoptr(GArray) ranked = standings_rank_teams(study);
    const TeamId *teams = (const TeamId *)(void *)ranked->data;
    print_by_team(tables_teams(study, teams, ranked->len));
    if (study->priced)
        print_by_team(tables_money(study, teams, ranked->len));
    putchar('\n');
    print_sentences(0, conclusion_basis(study));
    if (replay)
        print_replay(replay);
}
