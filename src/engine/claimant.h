/* Whom a GPU is kept for. */
#pragma once

#include "engine/engine.h"

typedef struct {
    TeamId team;     /* NO_ID if nobody has a claim on it */
    bool is_booking; /* otherwise a job of that team is about to have it */
} Claimant;

Claimant engine_gpu_claimant(const Engine *engine, NodeId node, size_t gpu);
