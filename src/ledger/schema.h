/* The ledger's tables, and the way from each earlier version of them to this one. */
#pragma once

#include "ledger/db.h"

/* Sets up an empty file or upgrades an older ledger. A newer ledger, or a file of another kind, is
 * refused and left as it is. */
bool schema_upgrade(Db *db, GError **error);
/* Whether it can be read as it is. */
bool schema_check(Db *db, GError **error);
/* The same, but an older format will do, and all of the file is checked for damage. */
bool schema_check_any_format(Db *db, GError **error);

/* Creates the file if there is none. It fails if the log of an earlier one is there. */
bool schema_ensure_file(const char *path, GError **error);

/* Fails where a service would refuse to start on it, and changes nothing. */
bool schema_examine_file(const char *path, GError **error);
