#include "sim/job_fields.h"

#define SACCT_COMMAND \
    "sacct --allusers --allocations --duplicates --parsable2 --starttime now-30days --format " \
    "JobID,User,Account,Partition,Submit,Start,End,Elapsed,Timelimit,AllocTRES"

static const Field FIELDS[] = {
    [ID] = {"id", .required = true},
    [TEAM] = {"team", .required = true},
    [SUBMIT] = {"submit", .required = true, .is_moment = true, .measure = MEASURE_TIME},
    [DURATION] = {"duration", .required = true, .measure = MEASURE_TIME},
    [GPUS] = {"gpus", .required = true},
    [REPLICAS] = {"replicas"},
    [CPUS] = {"cpus"},
    [MEMORY] = {"memory_mib", .measure = MEASURE_MEMORY},
    [MODEL] = {"model"},
    [GPU_MEMORY] = {"gpu_memory_mib", .measure = MEASURE_MEMORY},
    [USER] = {"user"},
    [PRIORITY] = {"priority"},
    [CLASS] = {"class"},
    [TIME_LIMIT] = {"time_limit", .measure = MEASURE_TIME},
    [MAX_WAIT] = {"max_wait", .measure = MEASURE_TIME},
    [STOP_DELAY] = {"stop_delay", .measure = MEASURE_TIME},
    [CHECKPOINT] = {"checkpoint", .measure = MEASURE_TIME},
    [RESTART_COST] = {"restart_cost", .measure = MEASURE_TIME},
    [GRACE] = {"grace", .measure = MEASURE_TIME},
    [REQUEUE] = {"requeue"},
    [EXCLUSIVE] = {"exclusive"},
    [REQUIRE_TOPOLOGY] = {"require_topology"},
    [PREFER_TOPOLOGY] = {"prefer_topology"},
    [MAX_REPLICAS] = {"max_replicas"},

    [START] = {"start", .is_foreign = true, .is_moment = true, .measure = MEASURE_TIME},
    [END] = {"end", .is_foreign = true, .is_moment = true, .measure = MEASURE_TIME},
    [TOTAL_GPUS] = {"total_gpus", .is_foreign = true},
    [TOTAL_CPUS] = {"total_cpus", .is_foreign = true},
    [GPU_MILLI] = {"gpu_milli", .is_foreign = true},
    [CPU_MILLI] = {"cpu_milli", .is_foreign = true},
    [TRES] = {"tres", .is_foreign = true},
    [REQUESTED_TRES] = {"requested_tres", .is_foreign = true},
};

static const Alias SACCT[] = {
    {ID, "JobID"},
    {ID, "JobIDRaw"},
    {TEAM, "Account"},
    {DURATION, "ElapsedRaw"},
    {DURATION, "Elapsed"},
    {START, "Start"},
    {END, "End"},
    {TRES, "AllocTRES"},
    {REQUESTED_TRES, "ReqTRES"},
    {REPLICAS, "NNodes"},
    {TIME_LIMIT, "Timelimit"},
    {TIME_LIMIT, "TimelimitRaw", "minutes"},
    {PRIORITY, ""}, /* Slurm's is a rank across teams that grows with waiting */
    {0},
};

static const Alias HELIOS[] = {
    {ID, "job_id"},          {TEAM, "vc"},           {SUBMIT, "submit_time"},
    {START, "start_time"},   {END, "end_time"},      {TOTAL_GPUS, "gpu_num"},
    {TOTAL_CPUS, "cpu_num"}, {REPLICAS, "node_num"}, {0},
};

static const Alias OPENB[] = {
    {ID, "name"},
    {SUBMIT, "creation_time"},
    {START, "scheduled_time"},
    {END, "deletion_time"},
    {GPUS, "num_gpu"},
    {GPU_MILLI, "gpu_milli"},
    {CPU_MILLI, "cpu_milli"},
    {MODEL, "gpu_spec"},
    {0},
};

static const Layout LAYOUTS[] = {
    {"helios", {"vc", "gpu_num"}, HELIOS, .has_dates = true},
    {"openb", {"num_gpu", "gpu_milli"}, OPENB},
    {"sacct",
     {"JobID JobIDRaw AllocTRES ReqTRES", "AllocTRES ReqTRES AllocCPUS Account Elapsed ElapsedRaw"},
     SACCT,
     .separators = "|",
     .remedy = "This makes a file with all that is needed: " SACCT_COMMAND,
     .has_dates = true},
};

const TableKind JOBS_TABLE = {
    FIELDS, G_N_ELEMENTS(FIELDS), LAYOUTS, G_N_ELEMENTS(LAYOUTS),
    "If it has other headings, map them as in --column gpus=HEADING; if it has none, list its "
    "columns with --header"};
