#include "whatif/tables.h"

#include "whatif/phrases.h"
#include "whatif/standings.h"

typedef enum {
    FINISHED,
    MEAN_WAIT,
    P99_WAIT,
    COMMON_WAIT,
    BETTER_OFF,
    WORSE_OFF,
    LONGEST_DELAY,
    IMPOSSIBLE,
    GPUS,
    IN_USE,
    WORK,
    GAINED,
    LOST,
    WORTH,
    GAINED_WORTH,
    LOST_WORTH,
    CHARGES,
    FIGURE_COUNT
} Figure;

static const struct {
    const char *name;
    const char *short_name;
    bool is_against_alone;
} FIGURES[FIGURE_COUNT] = {
    [FINISHED] = {"Jobs finished", "Finished"},
    [MEAN_WAIT] = {"Mean wait", "Mean wait"},
    [P99_WAIT] = {"99 in 100 wait at most", "P99 wait"},
    [COMMON_WAIT] = {"Mean wait, all jobs", "Wait, all jobs", true},
    [BETTER_OFF] = {"Jobs better off", "Better off", true},
    [WORSE_OFF] = {"Jobs worse off", "Worse off", true},
    [LONGEST_DELAY] = {"Worse off by at most", "By at most", true},
    [IMPOSSIBLE] = {"Jobs that can't run alone", "Can't run"},
    [GPUS] = {"GPUs"},
    [IN_USE] = {"GPUs in use"},
    [WORK] = {"GPU-hours of work"},
    [GAINED] = {"GPU-hours gained", "GPU-h gained", true},
    [LOST] = {"GPU-hours lost", "GPU-h lost", true},
    [WORTH] = {NULL, "Worth of work"},
    [GAINED_WORTH] = {"Worth of the gain", "Gained", true},
    [LOST_WORTH] = {NULL, "Lost", true},
    [CHARGES] = {NULL, "Charged"},
};

static const Phrase NOTHING = {"-"};

static Phrase time_if(int64_t jobs, Millis time)
{
    return jobs ? phrase_time(time) : NOTHING;
}

static Phrase tell(const Study *study, const Outcome *outcome, TeamId team, Figure figure)
{
    const Standing *of = outcome_standing(outcome, team);
    bool is_alone = outcome == study->outcomes;
    if (is_alone ? FIGURES[figure].is_against_alone : figure == IMPOSSIBLE)
        return NOTHING;
    switch (figure) {
    case FINISHED:
        return phrase_count(of->finished);
    case MEAN_WAIT:
        return time_if(of->compared, of->mean_wait);
    case P99_WAIT:
        return time_if(of->compared, of->p99_wait);
    case COMMON_WAIT:
        return time_if(of->common, of->common_mean_wait);
    case BETTER_OFF:
        return phrase_count(of->better_off);
    case WORSE_OFF:
        return phrase_count(of->worse_off);
    case LONGEST_DELAY:
        return of->worse_unfinished ? (Phrase){"unfinished"}
                                    : time_if(of->worse_off, of->longest_delay);
    case IMPOSSIBLE:
        return phrase_count(of->impossible_alone);
    case GPUS:
        return study->period.until > study->period.from
                   ? phrase_amount(study_mean_gpus(study, outcome->capacity_gpu_hours))
                   : NOTHING;
    case IN_USE:
        return phrase_share(of->hours.held, outcome->capacity_gpu_hours);
    case WORK:
        return phrase_amount(of->hours.work);
    case GAINED:
        return phrase_change(standing_gained(of));
    case LOST:
        return phrase_amount(of->hours.lost);
    case WORTH:
        return phrase_money(study, of->hours.work_worth);
    case GAINED_WORTH:
        return phrase_money(study, standing_gained_worth(of));
    case LOST_WORTH:
        return phrase_money(study, of->hours.lost_worth);
    default:
        return phrase_money(study, of->hours.charges);
    }
}

static bool says_something(const Study *study, Figure figure)
{
    const Standing *total = &study->outcomes[0].total;
    if (figure == COMMON_WAIT)
        return total->common > total->compared;
    if (figure == IMPOSSIBLE)
        return total->impossible_alone;
    return figure < WORTH || study->priced;
}

Grid *tables_overview(const Study *study)
{
    Grid *grid = grid_create("Side by side");
    grid_add_columns(grid, &(GridColumn){"All teams"}, 1);
    for (size_t i = 0; i < study->outcome_count; i++)
        grid_add_columns(grid, &(GridColumn){study->outcomes[i].name, .is_number = true}, 1);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (!FIGURES[figure].name || !says_something(study, figure))
            continue;
        grid_add(grid, FIGURES[figure].name);
        for (size_t i = 0; i < study->outcome_count; i++)
            grid_add(grid, tell(study, &study->outcomes[i], NO_ID, figure).text);
    }
    return grid;
}

/* The figures from `first` to `last` that have a short name. */
static void fill_by_team(Grid *grid, const Study *study, const TeamId *teams, size_t count,
                         Figure first, Figure last)
{
    Figure figures[FIGURE_COUNT];
    size_t figure_count = 0;
    grid_add_columns(grid, (GridColumn[]){{"Team"}, {"Case"}}, 2);
    for (Figure figure = first; figure <= last; figure++) {
        if (!FIGURES[figure].short_name || !says_something(study, figure))
            continue;
        figures[figure_count++] = figure;
        grid_add_columns(grid, &(GridColumn){FIGURES[figure].short_name, .is_number = true}, 1);
    }
    for (const TeamId *team = teams; team < teams + count; team++) {
        for (size_t i = 0; i < study->outcome_count; i++) {
            grid_add(grid, i ? "" : study->teams->pdata[*team]);
            bool is_worse = standing_is_worse(&study->outcomes[i].standings[*team]);
            g_autofree char *name =
                g_strconcat(study->outcomes[i].name, is_worse ? ": worse off" : "", NULL);
            grid_add(grid, name);
            for (size_t column = 0; column < figure_count; column++)
                grid_add(grid, tell(study, &study->outcomes[i], *team, figures[column]).text);
        }
    }
}

Grid *tables_teams(const Study *study, const TeamId *teams, size_t count)
{
    Grid *grid = grid_create("Team by team");
    fill_by_team(grid, study, teams, count, FINISHED, LOST);
    return grid;
}

Grid *tables_money(const Study *study, const TeamId *teams, size_t count)
{
    Grid *grid = grid_create("In money");
    fill_by_team(grid, study, teams, count, WORTH, CHARGES);
    return grid;
}
