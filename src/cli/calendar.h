/* What the commands about bookings and drains share: their options, and how they show the result.
 */
#pragma once

#include "cli/command.h"
#include "cli/table.h"

/* An option is sent as the field of its name, and the service checks its value. */
enum {
    CALENDAR_KEY_TEAM = 0x100,
    CALENDAR_KEY_GPUS,
    CALENDAR_KEY_MODEL,
    CALENDAR_KEY_ID,
    CALENDAR_KEY_FOR,
    CALENDAR_KEY_FROM, /* these two are read here, in the user's own zone */
    CALENDAR_KEY_UNTIL,
    CALENDAR_KEY_GPU, /* may be repeated, and makes the list `gpus` */
    CALENDAR_KEY_JSON,
    CALENDAR_KEY_PAST,
};

#define CALENDAR_JSON_OPTION \
    { \
        "json", CALENDAR_KEY_JSON, NULL, 0, "Print JSON" \
    }
#define CALENDAR_TIMES_HELP \
    "\vA TIME is now, +2h, 09:00 or '2030-01-31 09:00', by this machine's clocks unless it names " \
    "a zone."

typedef struct {
    const struct argp_option *options;
    const char *usage; /* of its one argument, which is the field `node`; or NULL */
    const char *help;
    const char *path;
    void (*print)(const json_t *answer);
} CalendarCommand;

typedef struct {
    const char *help;
    const char *path;
    const char *none; /* what is said of an empty list */
    void (*print)(const json_t *answer);
} CalendarList;

/* Each returns the exit status. */
int calendar_run(const CalendarCommand *command, int argc, char **argv);
int calendar_list(const CalendarList *list, int argc, char **argv);

/* The cells ID, and FROM, UNTIL and BY. */
void calendar_add_id(Table *table, const json_t *entry);
void calendar_add_window(Table *table, const json_t *entry);
