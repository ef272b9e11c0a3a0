/* Finds the flaws of a requirement's wording that a program can find. */
#pragma once

#include "input/document.h"
#include "requirements/contract.h"

/* `map` is what the requirement was read from. */
void wording_check(const Requirement *requirement, const Value *map, Problems *problems);
