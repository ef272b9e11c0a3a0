/* Backups of a state folder's ledger. A file appears only once it is whole, checked and durable,
 * and only its owner can read it. */
#pragma once

#include <stdio.h>

#include "ledger/copy.h"
#include "service/state_dir.h"

/* Neither disturbs a service that is running. */
bool backup_to_file(const char *state, const char *path, bool replace, LedgerContents *contents,
                    GError **error);
bool backup_to_stream(const char *state, FILE *stream, LedgerContents *contents, GError **error);

/* Refused while a service runs. `*kept` becomes the folder to which an earlier ledger was moved, if
 * one was, even on failure; the caller frees it. */
bool backup_restore(const char *state, const char *path, LedgerContents *contents, char **kept,
                    GError **error);
bool backup_restore_stream(const char *state, FILE *stream, LedgerContents *contents, char **kept,
                           GError **error);
