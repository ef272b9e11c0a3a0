/* Which tests prove which requirement, as read from proofs/. */
#pragma once

#include "requirements/contract.h"

typedef struct {
    const Requirement *requirement;
    Venue venue;
    char *test;  /* a pytest node id, or a cmocka PROGRAM::CASE */
    char *place; /* "PATH:LINE" */
} Proof;

/* Of Proof, in file order; never NULL. See folder.h for `folder`. */
GPtrArray *proofs_read(const char *folder, const Contract *contract, Problems *problems);
