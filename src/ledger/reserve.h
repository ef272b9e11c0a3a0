/* Room on the disk that is kept for the ledger, as a file. When SQLite finds the disk full, it is
 * given from that file just what its write needs, so that whoever filled the disk gets none of it.
 * A process has one reserve, and uses it on one thread. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Before the ledger is opened. It is as large as the last service left it. */
bool reserve_open(const char *path, GError **error);
void reserve_close(void);

int64_t reserve_missing_bytes(void);
/* Returns whether it is whole. */
bool reserve_refill(void);
