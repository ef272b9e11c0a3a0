/* One JSON object for each event that has a name here. */
#include "sim/event_log.h"

#include <errno.h>
#include <stdio.h>

#include "base/json.h"
#include "policy/words.h"
#include "sim/explain.h"

static const char *const NAMES[] = {
    [SIM_REJECT] = "reject",       [SIM_WAIT] = "wait",       [SIM_GIVE_UP] = "reject",
    [SIM_START] = "start",         [SIM_TIER] = "tier",       [SIM_PREEMPT] = "preempt",
    [SIM_EVICT] = "preempt",       [SIM_STOP] = "stop",       [SIM_FINISH] = "finish",
    [SIM_NODE_DOWN] = "node-down", [SIM_NODE_UP] = "node-up", [SIM_SHORTFALL] = "shortfall",
    [SIM_RESIZE] = "resize",       [SIM_DROP] = "reject",
};

struct EventLog {
    const Scenario *scenario;
    char *path;
    FILE *file;
    int failure; /* the errno of the first write that failed */
};

EventLog *event_log_create(const char *path, const Scenario *scenario, GError **error)
{
    FILE *file = fopen(path, "we");
    if (!file) {
        error_set_errno(error, ERROR_INPUT, "cannot write events to %s", path);
        return NULL;
    }
    EventLog *log = g_new(EventLog, 1);
    *log = (EventLog){.scenario = scenario, .path = g_strdup(path), .file = file};
    return log;
}

void event_log_destroy(EventLog *log)
{
    if (!log)
        return;
    fclose(log->file);
    g_free(log->path);
    g_free(log);
}

static json_t *node_json(const Scenario *scenario, NodeId node)
{
    return json_string(cluster_node(scenario->cluster, node)->name);
}

static json_t *job_json(const Scenario *scenario, JobId job)
{
    return json_string(trace_job(scenario->trace, job)->name);
}

static json_t *placement_json(const Scenario *scenario, const SimEvent *event)
{
    json_t *replicas = json_array();
    for (size_t i = 0; i < event->footprint.count; i++) {
        const SimReplica *replica = &event->footprint.replicas[i];
        const Placement *place = &replica->place;
        json_t *gpus = json_array();
        for (size_t gpu = 0; gpu < place->gpu_count; gpu++)
            json_array_append_new(gpus, json_integer(place->gpus[gpu]));
        const char *tier = event->kind == SIM_RESIZE ? words_tier(replica->tier) : NULL;
        json_array_append_new(replicas,
                              json_pack("{so so ss*}", "node", node_json(scenario, place->node),
                                        "gpus", gpus, "tier", tier));
    }
    return replicas;
}

static void add_details(json_t *object, const Scenario *scenario, const SimEvent *event)
{
    SimEventKind kind = event->kind;
    if (sim_event_has_job(event))
        json_object_set_new(object, "job", job_json(scenario, event->job));
    if (kind == SIM_START || kind == SIM_TIER)
        json_object_set_new(object, "tier", json_string(words_tier(event->tier)));
    if (kind == SIM_START || kind == SIM_RESIZE)
        json_object_set_new(object, "placement", placement_json(scenario, event));
    if ((kind == SIM_PREEMPT || kind == SIM_RESIZE) && event->reason.code &&
        event->reason.job != NO_ID)
        json_object_set_new(object, "for", job_json(scenario, event->reason.job));
    if (sim_event_is_failure(event) || kind == SIM_NODE_DOWN || kind == SIM_NODE_UP)
        json_object_set_new(object, "node", node_json(scenario, event->node));
    if (kind == SIM_SHORTFALL) {
        const Reason *reason = &event->reason;
        json_object_set_new(object, "pool",
                            json_string(catalog_pool_name(scenario->catalog, reason->pool)));
        json_object_set_new(object, "promised_gpus", json_milli(reason->wanted));
        json_object_set_new(object, "healthy_gpus", json_milli(reason->available));
    }
}

void event_log_add(EventLog *log, const SimEvent *event)
{
    if (!NAMES[event->kind] || log->failure)
        return;
    g_autoptr(json_t) object =
        json_pack("{so ss}", "time", json_milli(event->time), "event", NAMES[event->kind]);
    add_details(object, log->scenario, event);
    const char *code = explain_code(log->scenario, event);
    if (code) {
        g_autofree char *message = explain_message(log->scenario, event);
        json_object_set_new(object, "reason", json_string(code));
        json_object_set_new(object, "message", json_text(message));
    }
    if (json_dumpf(object, log->file, JSON_OUTPUT_FLAGS | JSON_COMPACT | JSON_ENSURE_ASCII) != 0 ||
        fputc('\n', log->file) == EOF)
        log->failure = errno;
}

bool event_log_flush(EventLog *log, GError **error)
{
    if (!log->failure && fflush(log->file) != 0)
        log->failure = errno;
    return !log->failure || error_set(error, ERROR_FAILED, "cannot write events to %s: %s",
                                      log->path, g_strerror(log->failure));
}
