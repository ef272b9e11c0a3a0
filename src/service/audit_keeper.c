#include "service/audit_keeper.h"

#include <inttypes.h>

#include "base/order.h"
#include "ledger/audit_chain.h"
#include "ledger/copy.h"
#include "ledger/history.h"
#include "service/audit_cluster.h"

enum {
    /* Between the stretches of a long pruning. */
    PRUNING_REST_MS = 50
};

struct AuditKeeper {
    Ledger *ledger;
    const Scheduler *scheduler;
    GTree *nodes; /* the names of those that may have changed */
    bool reviews_all_nodes;
    bool expects_change;
    Millis calendar_changes_at;
    Millis prunes_at;
};

static const Policy *policy_of(const AuditKeeper *keeper)
{
    return catalog_policy(scheduler_catalog(keeper->scheduler));
}

static void announce(AuditKeeper *keeper, Millis at, const char *kind, const char *message,
                     json_t *details)
{
    audit_append(keeper->ledger, (AuditRecord){at, kind, .message = message}, json_incref(details));
}

void audit_keeper_note_policy(AuditKeeper *keeper, Millis now)
{
    const Policy *policy = policy_of(keeper);
    keeper->expects_change = keeper->reviews_all_nodes = true;
    keeper->prunes_at = 0;
    g_autoptr(json_t) source =
        json_pack("{so so}", "path", json_text(policy->path), "text", json_text(policy->text));
    if (!history_note(keeper->ledger, HISTORY_POLICY, source, &now))
        return;
    g_autoptr(json_t) prices = audit_cluster_prices(policy);
    history_note(keeper->ledger, HISTORY_PRICES, prices, &now);
    g_autofree char *message = g_strdup_printf(
        "policy %" PRId64 " is in force: %s", audit_next_policy_version(keeper->ledger),
        policy->path ? policy->path : "none, so each user is a team");
    announce(keeper, now, "policy.changed", message, source);
}

AuditKeeper *audit_keeper_create(Ledger *ledger, const Scheduler *scheduler, Millis now)
{
    AuditKeeper *keeper = g_new(AuditKeeper, 1);
    *keeper = (AuditKeeper){ledger, scheduler, g_tree_new_full(name_compare, NULL, g_free, NULL),
                            .calendar_changes_at = NEVER};
    Millis restored_at = ledger_take_restore_duty(ledger, RESTORE_DUTY_AUDIT);
    if (restored_at)
        announce(keeper, restored_at, "ledger.restored",
                 "the ledger was restored from a backup, and lacks whatever came after that", NULL);
    announce(keeper, now, "service.started", "the service has started", NULL);
    audit_keeper_note_policy(keeper, now);
    /* So that no stop is recorded without its start. A failure shows in the first turn. */
    ledger_commit(ledger, NULL);
    return keeper;
}

void audit_keeper_destroy(AuditKeeper *keeper)
{
    g_tree_destroy(keeper->nodes);
    g_free(keeper);
}

void audit_keeper_note_stop(AuditKeeper *keeper, Millis now)
{
    announce(keeper, now, "service.stopped", "the service has stopped", NULL);
}

void audit_keeper_expect_change(AuditKeeper *keeper, const char *node)
{
    keeper->expects_change = true;
    if (node)
        g_tree_insert(keeper->nodes, g_strdup(node), NULL);
}

static void expect_all_nodes(AuditKeeper *keeper)
{
    const Inventory *inventory = scheduler_inventory(keeper->scheduler);
    for (NodeId id = 0; id < (NodeId)inventory->nodes->len; id++)
        audit_keeper_expect_change(keeper, inventory_node(inventory, id)->name);
    g_autoptr(GPtrArray) known = history_names(keeper->ledger, HISTORY_NODE("").subject);
    for (guint i = 0; i < known->len; i++)
        audit_keeper_expect_change(keeper, known->pdata[i]);
}

static char *describe_node(const char *name, const json_t *node)
{
    if (json_is_null(node))
        return g_strdup_printf("node %s is gone", name);
    const json_t *gpus = json_object_get(node, "gpus");
    size_t faulty = 0;
    for (size_t i = 0; i < json_array_size(gpus); i++)
        faulty += json_is_string(json_object_get(json_array_get(gpus, i), "fault"));
    return g_strdup_printf("node %s has %zu GPUs, %zu of them out of use%s", name,
                           json_array_size(gpus), faulty,
                           json_is_true(json_object_get(node, "closed")) ? ", and is closed" : "");
}

static void review_node(AuditKeeper *keeper, const char *name, Millis at)
{
    g_autoptr(json_t) taken = audit_cluster_taken(keeper->scheduler, name);
    history_note(keeper->ledger, HISTORY_TAKEN(name), taken, &(Millis){at});
    g_autoptr(json_t) node = audit_cluster_node(keeper->scheduler, name);
    if (!history_note(keeper->ledger, HISTORY_NODE(name), node, &at))
        return;
    g_autofree char *message = describe_node(name, node);
    g_autoptr(json_t) details = json_pack("{so sO}", "name", json_text(name), "node", node);
    announce(keeper, at, "node.changed", message, details);
}

static void review_ownership(AuditKeeper *keeper, Millis at)
{
    g_autoptr(json_t) ownership = audit_cluster_ownership(keeper->scheduler);
    if (!history_note(keeper->ledger, HISTORY_OWNERSHIP, ownership, &at))
        return;
    g_autoptr(json_t) details = json_pack("{sO}", "models", ownership);
    announce(keeper, at, "ownership.changed", "who owns what has changed", details);
}

static bool has_retention(const AuditKeeper *keeper)
{
    return policy_of(keeper)->audit_retention < NEVER;
}

static bool is_time_to_prune(const AuditKeeper *keeper, Millis now)
{
    return now >= keeper->prunes_at || keeper->prunes_at > now + HOUR_MS;
}

Millis audit_keeper_review(AuditKeeper *keeper, Millis now)
{
    if (keeper->reviews_all_nodes)
        expect_all_nodes(keeper);
    for (GTreeNode *at = g_tree_node_first(keeper->nodes); at; at = g_tree_node_next(at))
        review_node(keeper, g_tree_node_key(at), now);
    g_tree_remove_all(keeper->nodes);
    if (keeper->expects_change || keeper->calendar_changes_at <= now) {
        /* A booking counts from its own moment, and not from the turn that follows it. */
        review_ownership(keeper, keeper->expects_change ? now : keeper->calendar_changes_at);
        keeper->calendar_changes_at = audit_cluster_next_change(policy_of(keeper), now);
    }
    keeper->expects_change = keeper->reviews_all_nodes = false;
    Millis prunes_at =
        has_retention(keeper) ? MAX(keeper->prunes_at, now + PRUNING_REST_MS) : NEVER;
    return MIN(keeper->calendar_changes_at, prunes_at);
}

bool audit_keeper_prune(AuditKeeper *keeper, Millis now, GError **fault)
{
    if (!is_time_to_prune(keeper, now))
        return false;
    bool has_more =
        has_retention(keeper) &&
        audit_chain_prune(keeper->ledger, now - policy_of(keeper)->audit_retention, now, fault);
    keeper->prunes_at = now + (has_more ? PRUNING_REST_MS : HOUR_MS);
    return true;
}
