#include "service/arranging.h"

#include <inttypes.h>

#include "service/access.h"

static PolicyBooking as_booking(const Policy *policy, const Arrangement *arrangement,
                                GError **error)
{
    TeamId team = policy_find_team(policy, arrangement->team, error);
    if (team != NO_ID && !access_team_is_declared(policy_team(policy, team))) {
        error_set(error, ERROR_INPUT, "the policy has no team '%s'", arrangement->team);
        team = NO_ID;
    }
    return (PolicyBooking){.team = team,
                           .model = arrangement->model,
                           .gpus = arrangement->gpus,
                           .from = arrangement->from,
                           .until = arrangement->until};
}

static const PolicyDrain *add_drain(Policy *policy, const Arrangement *arrangement)
{
    PolicyDrain *drain = policy_add_drain(policy);
    g_strfreev(drain->nodes);
    drain->nodes = g_strdupv((char *[]){arrangement->node, NULL});
    if (arrangement->gpu != NO_ID)
        g_array_append_val(drain->gpus, arrangement->gpu);
    drain->from = arrangement->from;
    drain->until = arrangement->until;
    return drain;
}

bool arranging_check(const Catalog *catalog, const Arrangement *arrangement, GError **error)
{
    if (arrangement->kind == ARRANGEMENT_DRAIN) {
        g_autoptr(Policy) scratch = policy_create(NULL);
        return catalog_check_drain(catalog, add_drain(scratch, arrangement), error);
    }
    if (!catalog_policy(catalog)->path)
        return error_set(error, ERROR_INPUT,
                         "the service has no policy, so there is no team to book for; restart it "
                         "with --policy FILE");
    PolicyBooking booking = as_booking(catalog_policy(catalog), arrangement, error);
    return booking.team != NO_ID && catalog_check_booking(catalog, &booking, error);
}

static void add_booking(Policy *policy, const Arrangement *arrangement, GPtrArray *problems)
{
    PolicyBooking booking = as_booking(policy, arrangement, NULL);
    if (booking.team != NO_ID)
        policy_add_booking(policy, &booking);
    else
        g_ptr_array_add(problems,
                        g_strdup_printf("booking %" PRId64
                                        " is not in force, as the policy has no team '%s'",
                                        arrangement->id, arrangement->team));
}

void arranging_apply(Catalog *catalog, Ledger *ledger, Millis now, GPtrArray *problems)
{
    Policy *policy = catalog_edit_policy(catalog);
    g_autoptr(GPtrArray) list = arrangement_list(ledger, now);
    policy_drop_commands(policy);
    g_ptr_array_set_size(problems, 0);
    for (guint i = 0; i < list->len; i++) {
        const Arrangement *arrangement = list->pdata[i];
        if (arrangement->kind == ARRANGEMENT_DRAIN)
            add_drain(policy, arrangement);
        else
            add_booking(policy, arrangement, problems);
    }
}
