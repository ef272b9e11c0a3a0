#include "whatif/charts.h"

#include <math.h>

#include "export/markup.h"
#include "whatif/phrases.h"
#include "whatif/standings.h"

enum {
    MOST_APART = 8, /* colours in a chart, and rows or columns of teams in a table of loans */
    PLOT_HEIGHT = 500,
};

/* The teams that a chart shows apart, largest first. The rest share the place after them. */
typedef struct {
    TeamId teams[MOST_APART];
    int apart;
    int others;
} Selection;

static Selection select_teams(const Study *study, const double *sizes)
{
    Selection chosen = {0};
    for (TeamId team = 0; team < study_team_count(study); team++) {
        if (sizes[team] <= 0)
            continue;
        chosen.others++;
        int at = chosen.apart;
        for (; at > 0 && sizes[chosen.teams[at - 1]] < sizes[team]; at--)
            if (at < MOST_APART)
                chosen.teams[at] = chosen.teams[at - 1];
        if (at < MOST_APART)
            chosen.teams[at] = team;
        chosen.apart = MIN(chosen.apart + 1, MOST_APART);
    }
    chosen.apart -= chosen.others > MOST_APART;
    chosen.others -= chosen.apart;
    return chosen;
}

static int place_count(const Selection *chosen)
{
    return chosen->apart + (chosen->others > 0);
}

static int place_of(const Selection *chosen, TeamId team)
{
    int place = 0;
    while (place < chosen->apart && chosen->teams[place] != team)
        place++;
    return place;
}

static char *place_name(const Study *study, const Selection *chosen, int place)
{
    return place < chosen->apart ? g_strdup(study->teams->pdata[chosen->teams[place]])
                                 : g_strdup(phrase_things(chosen->others, "other team").text);
}

static void add_caption(GString *out, const Outcome *outcome)
{
    html_add(out, "<figcaption><b>%s</b> %s</figcaption>\n", outcome->name, outcome->label);
}

/* ---- Allocation over time ---- */

/* One scale for all the plots: a round number that has a round half. */
static double find_top(const Study *study)
{
    double most = 2;
    for (const Outcome *of = study->outcomes; of < study->outcomes + study->outcome_count; of++) {
        most = MAX(most, study_mean_gpus(study, of->capacity_gpu_hours));
        for (int slice = 0; slice < TIMELINE_SLICES; slice++) {
            double held = 0;
            for (TeamId team = 0; team < study_team_count(study); team++)
                held += of->timeline[team][slice];
            most = MAX(most, held);
        }
    }
    double step = 2 * MAX(pow(10, floor(log10(most)) - 1), 1);
    return ceil(most / step - 1e-9) * step;
}

static Phrase tell_moment(const Study *study, Millis offset)
{
    Millis length = study->period.until - study->period.from;
    if (!study->has_dates)
        return offset ? phrase_time(offset) : (Phrase){"0"};
    return phrase_moment(study, study->period.from + offset,
                         length >= 4 * DAY_MS ? "%-d %b"
                         : length >= HOUR_MS  ? "%-d %b %H:%M"
                                              : "%T");
}

/* Each layer reaches down to the axis, and the lower ones are drawn over it. */
static void add_layers(GString *out, const Study *study, const Outcome *outcome,
                       const Selection *chosen, double top)
{
    double heights[MOST_APART + 1][TIMELINE_SLICES] = {0};
    for (TeamId team = 0; team < study_team_count(study); team++)
        for (int place = place_of(chosen, team); place <= MOST_APART; place++)
            for (int slice = 0; slice < TIMELINE_SLICES; slice++)
                heights[place][slice] += outcome->timeline[team][slice];
    for (int place = place_count(chosen); place-- > 0;) {
        g_autofree char *name = place_name(study, chosen, place);
        html_add(out, "<path class=\"team%d\" d=\"M0 %d",
                 place < chosen->apart ? place : MOST_APART, PLOT_HEIGHT);
        for (int slice = 0; slice < TIMELINE_SLICES; slice++)
            g_string_append_printf(out, "V%.0fh1",
                                   MAX(PLOT_HEIGHT * (1 - heights[place][slice] / top), 0));
        html_add(out, "V%dz\"><title>%s</title></path>\n", PLOT_HEIGHT, name);
    }
}

static void add_plot(GString *out, const Study *study, const Outcome *outcome,
                     const Selection *chosen, double top)
{
    double capacity = study_mean_gpus(study, outcome->capacity_gpu_hours);
    g_autofree char *gist =
        g_strdup_printf("%s of %s GPUs in use on average",
                        phrase_amount(study_mean_gpus(study, outcome->total.hours.held)).text,
                        phrase_amount(capacity).text);
    html_add(out, "<figure>");
    add_caption(out, outcome);
    html_add(out,
             "<div class=\"plot\"><div class=\"y\" aria-hidden=\"true\"><span>%s</span>"
             "<span>%s</span><span>0</span></div>\n<svg role=\"img\" aria-label=\"%s: %s\" "
             "viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">\n",
             phrase_amount(top).text, phrase_amount(top / 2).text, outcome->name, gist,
             TIMELINE_SLICES, PLOT_HEIGHT);
    add_layers(out, study, outcome, chosen, top);
    html_add(out, "<path class=\"capacity\" d=\"M0 %.0fh%d\"/></svg>\n<div class=\"x\">",
             MAX(PLOT_HEIGHT * (1 - capacity / top), 0), TIMELINE_SLICES);
    for (int tick = 0; tick <= 2; tick++)
        html_add(out, "<span>%s</span>",
                 tell_moment(study, (study->period.until - study->period.from) * tick / 2).text);
    html_add(out, "</div></div><p class=\"quiet\">%s.</p></figure>\n", gist);
}

void charts_add_allocation(GString *out, const Study *study)
{
    g_autofree double *held = g_new0(double, study->teams->len);
    for (size_t i = 0; i < study->outcome_count; i++)
        for (TeamId team = 0; team < study_team_count(study); team++)
            held[team] += study->outcomes[i].standings[team].hours.held;
    Selection chosen = select_teams(study, held);
    if (!chosen.apart) {
        html_add(out, "<p>No GPU is used in this period.</p>\n");
        return;
    }
    html_add(out, "<ul class=\"legend\">");
    for (int place = 0; place < place_count(&chosen); place++) {
        g_autofree char *name = place_name(study, &chosen, place);
        html_add(out, "<li><i class=\"team%d\"></i>%s</li>",
                 place < chosen.apart ? place : MOST_APART, name);
    }
    html_add(out, "<li><i class=\"capacity\"></i>All GPUs</li></ul>\n<div class=\"plots\">\n");
    double top = find_top(study);
    for (size_t i = 0; i < study->outcome_count; i++)
        add_plot(out, study, &study->outcomes[i], &chosen, top);
    html_add(out, "</div>\n");
}

/* ---- Waits ---- */

void charts_add_waits(GString *out, const Study *study)
{
    double jobs = (double)study->outcomes->total.compared;
    html_add(out, "<div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"Waits\">"
                  "<table class=\"waits\">\n<thead><tr><th scope=\"col\">Wait</th>");
    for (size_t i = 0; i < study->outcome_count; i++)
        html_add(out, "<th scope=\"col\">%s</th>", study->outcomes[i].name);
    html_add(out, "</tr></thead>\n<tbody>\n");
    for (int band = 0; band < WAIT_BAND_COUNT; band++) {
        html_add(out, "<tr><th scope=\"row\">%s</th>", WAIT_BANDS[band].name);
        for (size_t i = 0; i < study->outcome_count; i++) {
            int64_t count = study->outcomes[i].total.wait_bands[band];
            html_add(out,
                     "<td title=\"%s\"><div><span>%s</span><i class=\"%s\" style=\"--part:%.3f\">"
                     "</i></div></td>",
                     phrase_things(count, "job").text, phrase_share((double)count, jobs).text,
                     i ? "shared" : "alone", count ? MAX((double)count / jobs, 0.01) : 0);
        }
        html_add(out, "</tr>\n");
    }
    html_add(out, "</tbody></table></div>\n");
}

/* ---- Loans ---- */

enum {
    NOBODY = MOST_APART, /* the row for GPUs that no team owns */
    ALL,                 /* the row, and the column, of sums */
};

typedef struct {
    Selection lenders;
    Selection borrowers;
    double hours[ALL + 1][ALL + 1];
    double most;
} LoanTable;

static LoanTable tabulate_loans(const Study *study, const Outcome *outcome)
{
    g_autofree double *lent = g_new(double, study->teams->len);
    g_autofree double *borrowed = g_new(double, study->teams->len);
    for (TeamId team = 0; team < study_team_count(study); team++) {
        lent[team] = outcome->standings[team].hours.lent;
        borrowed[team] = outcome->standings[team].hours.borrowed;
    }
    LoanTable table = {select_teams(study, lent), select_teams(study, borrowed)};
    for (guint i = 0; i < outcome->loans->len; i++) {
        const Loan *loan = &g_array_index(outcome->loans, Loan, i);
        int row = loan->lender == NO_ID ? NOBODY : place_of(&table.lenders, loan->lender);
        int column = place_of(&table.borrowers, loan->borrower);
        table.hours[row][column] += loan->gpu_hours;
        table.hours[row][ALL] += loan->gpu_hours;
        table.hours[ALL][column] += loan->gpu_hours;
        table.hours[ALL][ALL] += loan->gpu_hours;
        table.most = MAX(table.most, table.hours[row][column]);
    }
    return table;
}

static void add_loan_row(GString *out, const LoanTable *table, int row, const char *name)
{
    html_add(out, "<tr><th scope=\"row\">%s</th>", name);
    for (int column = 0; column < place_count(&table->borrowers); column++) {
        double hours = table->hours[row][column];
        html_add(out, "<td style=\"--part:%.2f\">%s</td>", row == ALL ? 0 : hours / table->most,
                 hours > 0 ? phrase_amount(hours).text : "-");
    }
    html_add(out, "<td class=\"sum\">%s</td></tr>\n", phrase_amount(table->hours[row][ALL]).text);
}

void charts_add_loans(GString *out, const Study *study, const Outcome *outcome)
{
    html_add(out, "<figure>");
    add_caption(out, outcome);
    if (!outcome->loans->len) {
        html_add(out, "<p>No team holds more than it owns.</p></figure>\n");
        return;
    }
    LoanTable table = tabulate_loans(study, outcome);
    html_add(out,
             "<div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"Loans in %s\">"
             "<table class=\"loans\">\n<thead><tr><th scope=\"col\">Lender</th>",
             outcome->name);
    for (int column = 0; column < place_count(&table.borrowers); column++) {
        g_autofree char *name = place_name(study, &table.borrowers, column);
        html_add(out, "<th scope=\"col\">to %s</th>", name);
    }
    html_add(out, "<th scope=\"col\">Lent</th></tr></thead>\n<tbody>\n");
    for (int row = 0; row < place_count(&table.lenders); row++) {
        g_autofree char *name = place_name(study, &table.lenders, row);
        add_loan_row(out, &table, row, name);
    }
    if (table.hours[NOBODY][ALL] > 0)
        add_loan_row(out, &table, NOBODY, "GPUs that no team owns");
    html_add(out, "</tbody>\n<tfoot>");
    add_loan_row(out, &table, ALL, "Borrowed");
    html_add(out, "</tfoot></table></div></figure>\n");
}
