#include "whatif/machines.h"

typedef struct {
    PoolId pool;
    int32_t gpus;
    int32_t idle_gpus;
    int32_t residents;
    bool is_exclusive;
    Resources free;
    int64_t *shares; /* `gpus` entries: how much is taken of a GPU that fractions share, or 0 */
} Machine;

struct Machines {
    GArray *all;
};

typedef struct {
    Machine *machine;
    Resources taken;
    int32_t share; /* an index into the machine's, or NO_ID */
} Berth;

struct Lodging {
    int32_t count;
    Berth berths[];
};

/* A piece has its GPUs' share of the CPUs and memory of the narrowest node that could hold it. */
static Resources size_of_piece(const Cluster *cluster, PoolId pool, int32_t gpus)
{
    const ClusterNode *host = NULL;
    for (NodeId id = 0; id < cluster_node_count(cluster); id++) {
        const ClusterNode *node = cluster_node(cluster, id);
        if (node->pool == pool && node->gpus >= gpus && (!host || node->gpus < host->gpus))
            host = node;
    }
    if (!host)
        return (Resources){gpus * MILLI, UNLIMITED, UNLIMITED};
    return (Resources){gpus * MILLI, host->cpu_milli * gpus / host->gpus,
                       host->memory_mib * gpus / host->gpus};
}

static void clear_machine(void *machine)
{
    g_free(((Machine *)machine)->shares);
}

Machines *machines_create(const Scenario *scenario, Engine *engine, TeamId team)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Machine));
    g_array_set_clear_func(all, clear_machine);
    for (PoolId pool = 0; pool < (PoolId)catalog_pool_count(scenario->catalog); pool++) {
        g_autoptr(GArray) holdings = engine_private_cluster(engine, team, pool);
        for (guint i = 0; i < holdings->len; i++) {
            int32_t gpus = g_array_index(holdings, Holding, i).gpus;
            Machine machine = {pool, gpus, gpus,
                               .free = size_of_piece(scenario->cluster, pool, gpus),
                               .shares = g_new0(int64_t, gpus)};
            g_array_append_val(all, machine);
        }
    }
    if (!all->len)
        return NULL;
    Machines *machines = g_new(Machines, 1);
    machines->all = g_steal_pointer(&all);
    return machines;
}

void machines_destroy(Machines *machines)
{
    g_array_unref(machines->all);
    g_free(machines);
}

int64_t machines_gpus(const Machines *machines, PoolId pool)
{
    int64_t gpus = 0;
    for (guint i = 0; i < machines->all->len; i++) {
        const Machine *machine = &g_array_index(machines->all, Machine, i);
        gpus += machine->pool == pool ? machine->gpus : 0;
    }
    return gpus;
}

/* The fullest GPU that has room for the fraction, or NO_ID. */
static int32_t find_share(const Machine *machine, int64_t gpu_milli)
{
    int32_t best = NO_ID;
    for (int32_t i = 0; i < machine->gpus; i++) {
        int64_t taken = machine->shares[i];
        if ((taken ? taken + gpu_milli <= MILLI : machine->idle_gpus > 0) &&
            (best == NO_ID || taken > machine->shares[best]))
            best = i;
    }
    return best;
}

static bool find_berth(Machine *machine, Resources need, Berth *berth)
{
    if (machine->is_exclusive || (need.alone && machine->residents) ||
        need.cpu_milli > machine->free.cpu_milli || need.memory_mib > machine->free.memory_mib ||
        need.gpu_milli / MILLI > machine->idle_gpus)
        return false;
    if (need.alone && need.gpu_milli)
        need.gpu_milli = machine->gpus * MILLI;
    bool is_fraction = need.gpu_milli % MILLI;
    *berth = (Berth){machine, need, is_fraction ? find_share(machine, need.gpu_milli) : NO_ID};
    return !is_fraction || berth->share != NO_ID;
}

/* `sign` is 1 to take it, and -1 to give it back. */
static void occupy(const Berth *berth, int32_t sign)
{
    Machine *machine = berth->machine;
    machine->residents += sign;
    machine->is_exclusive = berth->taken.alone && sign > 0;
    machine->free.gpu_milli -= sign * berth->taken.gpu_milli;
    machine->free.cpu_milli -= sign * berth->taken.cpu_milli;
    machine->free.memory_mib -= sign * berth->taken.memory_mib;
    machine->idle_gpus -= sign * (int32_t)(berth->taken.gpu_milli / MILLI);
    if (berth->share == NO_ID)
        return;
    int64_t *share = &machine->shares[berth->share];
    machine->idle_gpus -= !*share;
    *share += sign * berth->taken.gpu_milli;
    machine->idle_gpus += !*share;
}

static Berth find_best_berth(Machines *machines, PoolId pool, Resources need)
{
    Berth best = {0};
    for (guint i = 0; i < machines->all->len; i++) {
        Machine *machine = &g_array_index(machines->all, Machine, i);
        Berth berth;
        if ((pool == NO_ID || machine->pool == pool) &&
            (!best.machine || machine->free.gpu_milli < best.machine->free.gpu_milli) &&
            find_berth(machine, need, &berth))
            best = berth;
    }
    return best;
}

Lodging *machines_lodge(Machines *machines, PoolId pool, const PodSet *replicas)
{
    Lodging *lodging = g_malloc(sizeof(Lodging) + replicas->count * sizeof(Berth));
    for (lodging->count = 0; lodging->count < replicas->count; lodging->count++) {
        Berth berth = find_best_berth(machines, pool, replicas->each);
        if (!berth.machine) {
            machines_vacate(lodging);
            return NULL;
        }
        occupy(&berth, 1);
        lodging->berths[lodging->count] = berth;
    }
    return lodging;
}

void machines_vacate(Lodging *lodging)
{
    for (int32_t i = 0; i < lodging->count; i++)
        occupy(&lodging->berths[i], -1);
    g_free(lodging);
}

int64_t lodging_gpu_milli(const Lodging *lodging)
{
    int64_t gpu_milli = 0;
    for (int32_t i = 0; i < lodging->count; i++)
        gpu_milli += lodging->berths[i].taken.gpu_milli;
    return gpu_milli;
}
