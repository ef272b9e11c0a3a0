#include "engine/members.h"

#include "engine/job.h"
#include "engine/share.h"

static void member_destroy(void *data)
{
    Member *member = data;
    g_free(member->used_milli);
    g_free(member);
}

GHashTable *members_create(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, member_destroy);
}

static Member *find_or_add(const Engine *engine, Team *team, UserId user)
{
    Member *member = g_hash_table_lookup(team->members, GINT_TO_POINTER(user));
    if (!member) {
        member = g_new(Member, 1);
        *member = (Member){.user = user, .used_milli = g_new0(int64_t, engine->pools->len + 1)};
        g_hash_table_insert(team->members, GINT_TO_POINTER(user), member);
    }
    return member;
}

void members_find(const Engine *engine, Job *job)
{
    const TeamSpec *spec = &job->team->spec;
    bool matters = spec->least_served_first || (spec->user_limit_count && job->spec.user != NO_ID);
    job->member =
        matters && !job_is_keeper(job) ? find_or_add(engine, job->team, job->spec.user) : NULL;
}

void members_reset(const Engine *engine, Team *team)
{
    g_autoptr(GList) members = g_hash_table_get_values(team->members);
    for (GList *at = members; at; at = at->next) {
        Member *member = at->data;
        member->place = 0;
        g_free(member->used_milli);
        member->used_milli = g_new0(int64_t, engine->pools->len + 1);
    }
}

void members_copy(const Engine *engine, Team *to, const Team *from)
{
    g_autoptr(GList) members = g_hash_table_get_values(from->members);
    for (GList *at = members; at; at = at->next) {
        const Member *member = at->data;
        Member *twin = find_or_add(engine, to, member->user);
        twin->share = member->share;
        twin->place = member->place;
    }
}

static int least_served_first(const void *a, const void *b)
{
    return ORDER(share_total(&((const Member *)a)->share),
                 share_total(&((const Member *)b)->share));
}

/* Users who have had the same share a place, so that submit time decides between them. With
 * `apply` false, only says whether any place would change. */
static bool assign_places(const GList *sorted, bool apply)
{
    bool changes = false;
    int64_t place = 0;
    for (const GList *at = sorted; at; at = at->next) {
        Member *member = at->data;
        place += at->prev && least_served_first(at->prev->data, member);
        changes |= member->place != place;
        if (apply)
            member->place = place;
    }
    return changes;
}

/* The places are part of the jobs' rank, so the trees that mix users are built again. */
void members_rank(Engine *engine, Team *team)
{
    if (!team->spec.least_served_first)
        return;
    g_autoptr(GList) members = g_hash_table_get_values(team->members);
    for (GList *at = members; at; at = at->next)
        share_fade(engine, &((Member *)at->data)->share);
    members = g_list_sort(members, least_served_first);
    if (!assign_places(members, false))
        return;
    GTree *trees[] = {team->heads, team->placed[TIER_BORROWED], team->placed[TIER_GUARANTEED]};
    GPtrArray *jobs[G_N_ELEMENTS(trees)];
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++) {
        jobs[i] = job_tree_list(trees[i]);
        g_tree_remove_all(trees[i]);
    }
    assign_places(members, true);
    team->lineup.current_until = -NEVER;
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++) {
        EACH(Job, job, jobs[i])
            g_tree_insert(trees[i], job, job->line);
        g_ptr_array_unref(jobs[i]);
    }
}
