/* What every command shares: its entry in the table, argument parsing and the exit status. */
#pragma once

#include <argp.h>

#include "base/error.h"
#include "base/json.h"
#include "cli/syntax.h"

#define COMMAND_TAGLINE "Teams own GPUs, borrow what is idle, and get theirs back."

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

typedef struct {
    const char *name;
    const char *summary;               /* NULL: for the program's own use, and not listed */
    int (*run)(int argc, char **argv); /* argv[0] is "gpuaas NAME"; returns the exit status */
} Command;

/* Each is defined in cmd_NAME.c, or beside the command that it lists or undoes. */
extern const Command cmd_adopt;
extern const Command cmd_audit;
extern const Command cmd_backup;
extern const Command cmd_book;
extern const Command cmd_bookings;
extern const Command cmd_cancel;
extern const Command cmd_checkpoint;
extern const Command cmd_complete;
extern const Command cmd_container;
extern const Command cmd_courier;
extern const Command cmd_doctor;
extern const Command cmd_drain;
extern const Command cmd_drains;
extern const Command cmd_events;
extern const Command cmd_extend;
extern const Command cmd_hold;
extern const Command cmd_import;
extern const Command cmd_init;
extern const Command cmd_inventory;
extern const Command cmd_follow_process;
extern const Command cmd_jobs;
extern const Command cmd_leave;
extern const Command cmd_logs;
extern const Command cmd_manual;
extern const Command cmd_pause;
extern const Command cmd_policy;
extern const Command cmd_priority;
extern const Command cmd_probe_gpus;
extern const Command cmd_relay;
extern const Command cmd_release;
extern const Command cmd_requirements;
extern const Command cmd_rerun;
extern const Command cmd_reserve;
extern const Command cmd_restore;
extern const Command cmd_resume;
extern const Command cmd_run;
extern const Command cmd_serve;
extern const Command cmd_shell;
extern const Command cmd_simulate;
extern const Command cmd_status;
extern const Command cmd_submit;
extern const Command cmd_supervise;
extern const Command cmd_unbook;
extern const Command cmd_undrain;
extern const Command cmd_usage;
extern const Command cmd_wait;
extern const Command cmd_web;
extern const Command cmd_why;

/* In main.c. The list ends with NULL, and an unknown name gives NULL. */
const Command *const *command_all(void);
const Command *command_find(const char *name);

/* Parses in order, so that a job's own options stay its own. Exits on --help and wrong usage.
 * A command's help ends with an example. */
void command_parse(const struct argp *parser, int argc, char **argv, void *arguments);

/* `words` are those after the command's name, or the subcommand's; they end with NULL. */
typedef bool (*Inspector)(const Syntax *syntax, char **words, void *context);
/* Runs the command in a child process as far as command_parse(), which calls `inspect` in place of
 * parsing. Returns whether that succeeded, and what it printed was written. */
bool command_inspect(const Command *command, char **words, Inspector inspect, void *context);

/* The exit status, once it is known whether the output could be written. */
int command_finish(int status);

/* One line on stderr, made safe for the terminal. */
void command_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Says the error, and returns the exit status for it. */
int command_fail(const GError *error);

void command_print_json(const json_t *value);

/* Prints the answer, or if that is NULL says the error. Returns the exit status. */
int command_show(const json_t *answer, const GError *error, bool json,
                 void (*print)(const json_t *answer));
