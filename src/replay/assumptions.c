#include "replay/assumptions.h"

#include <inttypes.h>

static const struct {
    const char *code;
    const char *subject;
    const char *treatment;
    bool is_suspect;
} KINDS[ASSUMED_COUNT] = {
    [ASSUMED_RUNNING_AT_START] = {"running-at-start", "jobs running at the start",
                                  "they arrive first, with the work they had left, and are placed "
                                  "anew",
                                  true},
    [ASSUMED_WAITING_AT_START] = {"waiting-at-start", "jobs waiting at the start",
                                  "they arrive next, in their order; earlier waiting isn't counted",
                                  true},
    [ASSUMED_RUNNING_AT_END] = {"running-at-end", "jobs running at the end",
                                "only their work until then is replayed"},
    [ASSUMED_WAITING_AT_END] = {"waiting-at-end", "jobs waiting at the end",
                                "they wait on until they start"},
    [ASSUMED_CANCELLED_WAITING] = {"cancelled-waiting", "jobs cancelled while waiting",
                                   "they leave at the same moment, unless they have started"},
    [ASSUMED_CANCELLED_RUNNING] = {"cancelled-running", "jobs cancelled while running",
                                   "they run as long as they did"},
    [ASSUMED_FAILED] = {"failed", "jobs that failed", "they run as long as they did"},
    [ASSUMED_NOT_REQUEUED] = {"not-requeued", "jobs that a preemption ended",
                              "one ends them again; if they were submitted anew, that is another "
                              "job"},
    [ASSUMED_LENGTH] = {"unknown-length", "jobs whose length was never seen",
                        "they need the median length of those that finished, beyond what they ran",
                        true},
    [ASSUMED_RESTARTED] = {"restarted", "jobs that were interrupted and began again",
                           "their last run is their length, and a preemption loses all their work"},
    [ASSUMED_RESUMED] = {"resumed", "jobs that saved their work and resumed",
                         "they reported checkpoints, or their last run was the shorter; a "
                         "preemption costs them what it did on average",
                         true},
    [ASSUMED_CHECKPOINTS] =
        {"checkpoints", "jobs that reported checkpoints and were never preempted",
         "they save at even intervals, as often as they did, and a preemption loses the work since",
         true},
    [ASSUMED_HELD] = {"held", "jobs that were held or followed others",
                      "they arrive when they really joined the queue, however the others fare"},
    [ASSUMED_NEVER_QUEUED] = {"never-queued", "jobs that never joined the queue",
                              "they are left out"},
    [ASSUMED_ELASTIC] = {"elastic", "elastic jobs",
                         "they go faster in proportion to their replicas", true},
    [ASSUMED_MIXED_GANG] = {"mixed-gang", "gangs of unequal pods",
                            "they hold their GPUs in pods of their largest size", true},
    [ASSUMED_INTERACTIVE] = {"interactive", "shells and reservations",
                             "they last as long as they did, whenever they start"},
    [ASSUMED_IDLE] = {"idle", "jobs that were demoted as idle", "they keep their class", true},
    [ASSUMED_PODS] = {"pods", "jobs of pods",
                      "selectors, taints, volumes, and the CPUs and memory of other pods are not "
                      "replayed",
                      true},
    [ASSUMED_UNMANAGED] = {"unmanaged", "jobs of other schedulers",
                           "they take their GPUs as they did, and are charged to no team", true},
    [ASSUMED_WATCHED] = {"watched", "jobs that another scheduler placed",
                         "there are no others, so they are replayed as ours"},
    [ASSUMED_STRANGERS] = {"strangers", "nodes with processes outside the service",
                           "their GPUs are taken at the same times", true},
    [ASSUMED_NODE_CHANGES] = {"node-changes", "nodes that came, went, closed or had a GPU fail",
                              "they do so at the same times"},
    [ASSUMED_ARRANGEMENTS] = {"arrangements", "bookings and drains made by command",
                              "they hold at the same times, and are known from the start", true},
    [ASSUMED_PAUSES] = {"pauses", "pauses of preemption", "they hold at the same times"},
    [ASSUMED_POLICY_CHANGES] = {"policy-changes", "changes of policy",
                                "the replay as it ran makes them at the same times; another policy "
                                "holds throughout"},
    [ASSUMED_POLICY_SKIPPED] = {"policy-skipped", "policies that set other nodes apart",
                                "the last policy of the period stands in for them", true},
    [ASSUMED_BUDGETS] = {"budgets", "teams with a budget",
                         "it is that of the last policy, with nothing spent at the start", true},
    [ASSUMED_TEAM_MOVED] = {"team-moved", "jobs that --move gives to another team",
                            "this applies under --policy only"},
    [ASSUMED_TEAM_DERIVED] = {"team-derived", "jobs of teams that a new policy lacks",
                              "they go to the team of their namespace or user"},
    [ASSUMED_BOOKING_DROPPED] = {"booking-dropped", "bookings for teams that a policy lacks",
                                 "they are left out under it"},
};

json_t *assumptions_view(const Assumptions *assumptions)
{
    json_t *list = json_array();
    for (Assumption i = 0; i < ASSUMED_COUNT; i++) {
        int64_t count = assumptions->counts[i];
        if (count)
            json_array_append_new(list,
                                  json_pack("{ss sI so}", "code", KINDS[i].code, "count",
                                            (json_int_t)count, "message",
                                            json_sprintf("%s (%" PRId64 "): %s.", KINDS[i].subject,
                                                         count, KINDS[i].treatment)));
    }
    return list;
}

json_t *assumptions_list_suspects(const Assumptions *assumptions)
{
    json_t *list = json_array();
    for (Assumption i = 0; i < ASSUMED_COUNT; i++)
        if (assumptions->counts[i] && KINDS[i].is_suspect)
            json_array_append_new(
                list, json_sprintf("%s (%" PRId64 ")", KINDS[i].subject, assumptions->counts[i]));
    return list;
}
