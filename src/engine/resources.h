/* Arithmetic on Resources. */
#pragma once

#include "engine/state.h"

static inline Resources resources_minus(Resources a, Resources b)
{
    return (Resources){a.gpu_milli - b.gpu_milli, a.cpu_milli - b.cpu_milli,
                       a.memory_mib - b.memory_mib};
}

static inline bool resources_fit(Resources need, Resources room)
{
    return need.gpu_milli <= room.gpu_milli && need.cpu_milli <= room.cpu_milli &&
           need.memory_mib <= room.memory_mib;
}

static inline Resources resources_least(Resources a, Resources b)
{
    return (Resources){MIN(a.gpu_milli, b.gpu_milli), MIN(a.cpu_milli, b.cpu_milli),
                       MIN(a.memory_mib, b.memory_mib)};
}

/* By GPUs, then CPUs, then memory. */
static inline int resources_compare(Resources a, Resources b)
{
    if (a.gpu_milli != b.gpu_milli)
        return ORDER(a.gpu_milli, b.gpu_milli);
    if (a.cpu_milli != b.cpu_milli)
        return ORDER(a.cpu_milli, b.cpu_milli);
    return ORDER(a.memory_mib, b.memory_mib);
}

/* Some of `whole`'s GPUs, with their share of its CPUs and memory. */
static inline Resources resources_share(Resources whole, int64_t gpus)
{
    int64_t all = MAX(whole.gpu_milli / MILLI, 1);
    return (Resources){gpus * MILLI, whole.cpu_milli * gpus / all, whole.memory_mib * gpus / all};
}

static inline void resources_add(Trail *trail, Resources *to, Resources amount, int sign)
{
    TRAIL_ADD(trail, to->gpu_milli, sign * amount.gpu_milli);
    TRAIL_ADD(trail, to->cpu_milli, sign * amount.cpu_milli);
    TRAIL_ADD(trail, to->memory_mib, sign * amount.memory_mib);
}

/* How many cards a replica touches, and how much of each it takes. */
static inline size_t resources_card_count(Resources need)
{
    return (size_t)((need.gpu_milli + MILLI - 1) / MILLI);
}

static inline int64_t resources_per_card(Resources need)
{
    return MIN(need.gpu_milli, MILLI);
}
