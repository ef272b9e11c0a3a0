/* A command with the surroundings that it is to run in. All of it but the account comes from the
 * user, so none of it is used until the process has become that user. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/json.h"

enum {
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127,
};

typedef struct {
    GStrv command;
    GStrv environment;
    char *directory;
    mode_t umask;
    uid_t uid;
    gid_t gid;
    GArray *groups; /* of gid_t */
} Launch;

/* The fields of a request that launch_read() takes; ends with NULL. */
extern const char *const LAUNCH_FIELDS[];

/* Adds this process's directory, environment and umask to a request. */
bool launch_capture_surroundings(json_t *request, GError **error);
void launch_capture_environment(json_t *request);

/* The account is given apart, so that no request can choose it. */
Launch *launch_read(const json_t *request, uid_t uid, gid_t gid, const GArray *groups,
                    GError **error);
void launch_destroy(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_destroy)

/* With the account: for the ledger and the supervisor. */
char *launch_to_text(const Launch *launch);
Launch *launch_from_text(const char *text, GError **error);

/* The command as one would type it. */
char *launch_command_line(const Launch *launch);

/* These two are for a child that is about to be the command. On failure they say why on stderr,
 * and exit as a shell would. */
void launch_enter(const Launch *launch);
/* `variables` replace those of the same name in this process's environment. */
G_NORETURN void launch_exec(char *const *command, char *const *variables);
