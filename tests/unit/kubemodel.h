/* Small clusters for the tests of src/kubemodel. JSON is written with single quotes. */
#pragma once

#include "unit.h"

#include <stdlib.h>

#include "base/json.h"
#include "engine/engine.h"
#include "kubemodel/mirror.h"

#define REQUIRED "'requiredDuringSchedulingIgnoredDuringExecution'"
#define ASKS(requests) "'containers':[{'name':'main','resources':{'requests':{" requests "}}}]"
#define ONE_GPU ASKS("'nvidia.com/gpu':'1'")
#define NODE_ROOM "'cpu':'64','memory':'512Gi','nvidia.com/gpu':'8'"

G_GNUC_PRINTF(1, 2) static inline json_t *parse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_error_t error;
    json_t *json = json_loads(g_strdelimit(text, "'", '"'), JSON_DECODE_ANY, &error);
    if (!json)
        fail_msg("%s in %s", error.text, text);
    return json;
}

/* Takes the object over. */
static inline void put(Mirror *mirror, KubeKind kind, json_t *object)
{
    mirror_put(mirror, kind, object);
    json_decref(object);
}

/* It has the label `host`, and `labels` starts with a comma. */
static inline void put_node(Mirror *mirror, const char *name, const char *labels, const char *spec,
                            const char *allocatable)
{
    put(mirror, KUBE_NODE,
        parse("{'metadata':{'name':'%s','labels':{'host':'%s'%s}},'spec':{%s},"
              "'status':{'allocatable':{%s}}}",
              name, name, labels, spec, allocatable ? allocatable : NODE_ROOM ",'pods':'110'"));
}

/* Nodes a and b are in the zone west, c is in east, and d is in none. */
static inline Mirror *four_nodes(void)
{
    Mirror *mirror = mirror_create(NULL);
    put_node(mirror, "a", ",'zone':'west','rank':'1'", "", NULL);
    put_node(mirror, "b", ",'zone':'west','rank':'2'", "", NULL);
    put_node(mirror, "c", ",'zone':'east','rank':'10'", "", NULL);
    put_node(mirror, "d", "", "", NULL);
    return mirror;
}

/* Its uid is its name. */
static inline json_t *pod_json(const char *name, const char *labels, const char *spec)
{
    return parse("{'metadata':{'namespace':'ml','name':'%s','uid':'%s','labels':{%s}},'spec':{%s}}",
                 name, name, labels, spec);
}

static inline void put_pod(Mirror *mirror, const char *name, const char *labels, const char *spec)
{
    put(mirror, KUBE_POD, pod_json(name, labels, spec));
}

/* Adds a waiting pod and returns its constraint. */
static inline int32_t waiting(Mirror *mirror, const char *name, const char *labels,
                              const char *spec)
{
    put_pod(mirror, name, labels, spec);
    assert_null(mirror_pod(mirror, name)->problem);
    return mirror_take_constraint(mirror, mirror_pod(mirror, name));
}

/* An engine with the mirror's nodes, in which team 0 owns every GPU and team 1 none. */
static inline Engine *engine_for(Mirror *mirror)
{
    Guarantee all = {0, 8 * (int64_t)mirror_node_count(mirror), UNLIMITED};
    TeamSpec teams[] = {{NO_ID, MILLI, &all, 1}, {NO_ID, MILLI}};
    Rules rules = {MINUTE_MS, MINUTE_MS, 0, NEVER, 0, NEVER, DAY_MS};
    Engine *engine = engine_create(&(EngineConfig){rules, 1, teams, 2});
    GpuSpec gpus[8] = {0};
    for (NodeId node = 0; node < (NodeId)mirror_node_count(mirror); node++)
        engine_set_node(engine, node, &(NodeSpec){UNLIMITED, UNLIMITED, gpus, 8});
    engine_set_node_filter(engine, mirror_filter, mirror);
    return engine;
}

static inline int compare_letters(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

typedef struct {
    char text[16];
} Letters;

/* The nodes, in order of name, on which an engine starts these pod sets; "" if it doesn't. */
static inline Letters placed(Mirror *mirror, const PodSet *sets, size_t set_count)
{
    g_autoptr(Engine) engine = engine_for(mirror);
    Letters nodes = {0};
    JobSpec job = {1000, 1, NO_ID, .time_limit = NEVER, .sets = sets, .set_count = set_count};
    if (engine_submit(engine, &job, 0).code != REASON_NONE)
        return nodes;
    engine_schedule(engine, 0);
    JobStatus status = engine_job(engine, job.id);
    for (size_t i = 0; status.state == JOB_RUNNING && i < status.replica_count; i++)
        nodes.text[i] = *mirror_node_name(mirror, engine_job_replica(engine, job.id, i).node);
    qsort(nodes.text, strlen(nodes.text), 1, compare_letters);
    return nodes;
}

static inline Letters gang_placed(Mirror *mirror, int32_t constraint, int32_t count, int64_t gpus)
{
    return placed(mirror, &(PodSet){count, {gpus * MILLI}, constraint}, 1);
}

/* The nodes on which an engine would start one such pod, each tried as the only one open. */
static inline Letters allowed(Mirror *mirror, int32_t constraint)
{
    Letters nodes = {0};
    for (NodeId open = 0; open < (NodeId)mirror_node_count(mirror); open++) {
        g_autoptr(Engine) engine = engine_for(mirror);
        for (NodeId node = 0; node < (NodeId)mirror_node_count(mirror); node++)
            if (node != open)
                engine_set_node(engine, node, &(NodeSpec){.closed = true});
        PodSet set = {1, {MILLI}, constraint};
        JobSpec job = {1000, 1, NO_ID, .time_limit = NEVER, .sets = &set, .set_count = 1};
        if (engine_submit(engine, &job, 0).code != REASON_NONE)
            continue;
        engine_schedule(engine, 0);
        if (engine_job(engine, job.id).state == JOB_RUNNING)
            nodes.text[strlen(nodes.text)] = *mirror_node_name(mirror, open);
    }
    return nodes;
}

#define assert_allowed(mirror, constraint, nodes) \
    assert_string_equal(allowed(mirror, constraint).text, nodes)

#define assert_explained(mirror, constraint, words) \
    do { \
        g_autofree char *explained = mirror_explain(mirror, constraint, false).text; \
        assert_non_null(explained); \
        assert_string_equal(explained, words); \
    } while (0)
