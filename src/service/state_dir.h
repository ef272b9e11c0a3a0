/* The folder of one service, locked against a second:
 *
 *   gpuaas.sock   anyone may connect
 *   ledger.db     private, like lock and logs/ID.log
 *   reserve       room that is kept for the ledger, on a server
 *   tls.pem       the self-signed certificate and its key, if one is needed; private
 *   sessions.json the hashes of the dashboard's sessions; private
 *   gpus.json     the GPUs as last seen, for a start without the driver
 *   last-policy   the last good policy from a ConfigMap
 *   runs/ID       the ending file of a running job, and ID.N of further replicas; others can't list
 *                 the folder. Beside each are the files of local/run_files.h. */
#pragma once

#include "base/error.h"
#include "engine/types.h"

typedef struct StateDir StateDir;

#define STATE_DIR_OF_SYSTEM "/var/lib/gpuaas"
#define STATE_DIR_LEDGER "ledger.db"
#define STATE_DIR_LOGS "logs"
#define STATE_DIR_SOCKET "gpuaas.sock"

/* $XDG_STATE_HOME/gpuaas or ~/.local/state/gpuaas. */
char *state_dir_of_user(void);

/* Creates it if need be. */
StateDir *state_dir_open(const char *path, GError **error);
void state_dir_close(StateDir *state);

/* Creates logs/ and runs/, and opens the ledger's reserve. */
bool state_dir_prepare_for_processes(const StateDir *state, GError **error);

/* A non-blocking socket that is listening, or -1. Its file is removed on closing the folder. */
int state_dir_listen(StateDir *state, GError **error);

/* The folder, or one above it, that keeps other users from the socket; or NULL. */
char *state_dir_find_barrier(const StateDir *state);

/* A name for this folder's lock, on this machine until it restarts. Whoever had it before is dead.
 * The caller frees it. */
char *state_dir_identity(const StateDir *state);

const char *state_dir_path(const StateDir *state);
/* Absolute paths, which the caller frees. */
char *state_dir_socket_path(const StateDir *state);
char *state_dir_ledger_path(const StateDir *state);
char *state_dir_certificate_path(const StateDir *state);
char *state_dir_spare_policy_path(const StateDir *state);
char *state_dir_log_path(const StateDir *state, JobId job);
char *state_dir_ending_path(const StateDir *state, JobId job, int32_t replica);
