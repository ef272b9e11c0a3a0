/* A study's figures as tables, for the terminal and the page alike. */
#pragma once

#include "base/json.h"
#include "export/grid.h"
#include "whatif/study.h"

/* A column for each outcome, and a row for each figure of everyone's. */
Grid *tables_overview(const Study *study);

/* A row for each outcome of each of these teams, with the team named in its first. */
Grid *tables_teams(const Study *study, const TeamId *teams, size_t count);

/* The same in money, for a study with prices. */
Grid *tables_money(const Study *study, const TeamId *teams, size_t count);
