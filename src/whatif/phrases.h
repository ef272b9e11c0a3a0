/* Figures for a reader who is no programmer. */
#pragma once

#include "whatif/study.h"

/* Short enough to return by value, so that `phrase_count(x).text` can be a printf argument. */
typedef struct {
    char text[96];
} Phrase;

/* "12,345" */
Phrase phrase_count(int64_t count);

/* "1 job", "12,345 jobs" */
Phrase phrase_things(int64_t count, const char *thing);

/* "2.5", "12,345" */
Phrase phrase_amount(double amount);

/* The same, with "+" before a gain. */
Phrase phrase_change(double amount);

/* "12,345 EUR", for a study with prices. */
Phrase phrase_money(const Study *study, double amount);

/* "0.06%", "2.5%", "81%"; "-" if there is no whole. */
Phrase phrase_share(double part, double whole);

/* For a study with dates, in its first policy's time zone. `format` is g_date_time_format()'s. */
Phrase phrase_moment(const Study *study, Millis at, const char *format);

/* Of its period: "1 May 2030 00:00 to 1 Jun 2030 00:00 CEST" */
Phrase phrase_dates(const Study *study);

/* "45 s", "12 min", "3.5 h", "2.1 days" */
Phrase phrase_time(Millis length);
