/* Our own rating of a requirement, which only the results of its tests decide. */
#pragma once

#include "requirements/proofs.h"
#include "requirements/results.h"
#include "requirements/technology.h"

#define OWN_TECHNOLOGY "gpuaas"

/* Supported: every backend that a requirement applies to has tests, and all of its tests passed.
 * Partially: that holds of some backend, and no test failed or is missing. */
Technology *conformance_derive(const Contract *contract, const GPtrArray *proofs,
                               const Results *results, const char *version);

/* The worst outcome among a requirement's tests; TEST_PASSED if it has none. */
TestOutcome conformance_worst(const Requirement *requirement, const GPtrArray *proofs,
                              const Results *results);
