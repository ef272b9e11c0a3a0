/* A study's figures for programs. docs/what-if.md lists the keys. */
#pragma once

#include "base/json.h"
#include "whatif/study.h"

json_t *study_json(const Study *study);
