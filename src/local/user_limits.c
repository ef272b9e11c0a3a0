#include "local/user_limits.h"

#include <sys/resource.h>

#include "base/quantity.h"

enum {
    MOST_COUNT = 1000000000,
    MIB = 1 << 20,
    LIGHT_JOBS = 1000,
    FILES_PER_LIGHT_JOB = 16, /* it takes up to 3, and there are other users */
};

static bool parse_count(const char *text, int64_t *count, GError **error)
{
    return quantity_parse_integer(text, 1, MOST_COUNT, count, error);
}

static bool parse_size(const char *text, int64_t *bytes, GError **error)
{
    int64_t mib = 0;
    if (!quantity_parse_memory(text, &mib, error))
        return false;
    *bytes = MIN(mib, MOST_COUNT) * MIB;
    return mib > 0 || error_set(error, ERROR_INPUT, "give at least 1M");
}

static int64_t usual_light_jobs(void)
{
    struct rlimit files = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &files);
    return (int64_t)MIN(files.rlim_max / FILES_PER_LIGHT_JOB, LIGHT_JOBS);
}

bool user_limits_read(UserLimits *limits, GError **error)
{
    limits->light_jobs = usual_light_jobs();
    const struct {
        const char *variable;
        const char *usual;
        bool (*parse)(const char *text, int64_t *value, GError **error);
        int64_t *value;
    } settings[] = {
        {"GPUAAS_USER_JOBS", "10000", parse_count, &limits->jobs},
        {"GPUAAS_USER_LIGHT_JOBS", NULL, parse_count, &limits->light_jobs},
        {"GPUAAS_USER_CHANGES", "50000", parse_count, &limits->changes_a_day},
        {"GPUAAS_USER_COMMANDS", "256M", parse_size, &limits->launch_bytes},
        {"GPUAAS_JOB_LOG", "256M", parse_size, &limits->log_bytes_of_job},
        {"GPUAAS_USER_LOGS", "2G", parse_size, &limits->log_bytes},
        {"GPUAAS_LOG_RETENTION", "90d", quantity_parse_duration, &limits->log_retention},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const char *given = g_getenv(settings[i].variable);
        const char *text = given ? given : settings[i].usual;
        if (text && !settings[i].parse(text, settings[i].value, error)) {
            g_prefix_error(error, "%s: ", settings[i].variable);
            return false;
        }
    }
    return true;
}
