#include "service/waiting_tally.h"

typedef struct {
    GHashTable *parts; /* from a whole job's id to how many of its records wait */
    int64_t gpu_milli;
} TeamTally;

/* What a record was counted as. */
typedef struct {
    TeamTally *team;
    JobId whole_job;
    int64_t gpu_milli;
} Entry;

struct WaitingTally {
    GHashTable *teams;   /* by name */
    GHashTable *entries; /* by id */
};

static void team_destroy(void *item)
{
    g_hash_table_unref(((TeamTally *)item)->parts);
    g_free(item);
}

WaitingTally *waiting_tally_create(void)
{
    WaitingTally *tally = g_new(WaitingTally, 1);
    tally->teams = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, team_destroy);
    tally->entries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return tally;
}

void waiting_tally_destroy(WaitingTally *tally)
{
    g_hash_table_unref(tally->entries);
    g_hash_table_unref(tally->teams);
    g_free(tally);
}

static TeamTally *find_or_add_team(WaitingTally *tally, const char *name)
{
    TeamTally *team = g_hash_table_lookup(tally->teams, name);
    if (!team) {
        team = g_new(TeamTally, 1);
        *team = (TeamTally){g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(tally->teams, g_strdup(name), team);
    }
    return team;
}

static void count(const Entry *entry, int sign)
{
    void *key = GSIZE_TO_POINTER(entry->whole_job);
    int parts = GPOINTER_TO_INT(g_hash_table_lookup(entry->team->parts, key)) + sign;
    if (parts)
        g_hash_table_insert(entry->team->parts, key, GINT_TO_POINTER(parts));
    else
        g_hash_table_remove(entry->team->parts, key);
    entry->team->gpu_milli += sign * entry->gpu_milli;
}

void waiting_tally_follow(WaitingTally *tally, const Record *record)
{
    void *key = GSIZE_TO_POINTER(record->id);
    const Entry *former = g_hash_table_lookup(tally->entries, key);
    if (former)
        count(former, -1);
    if (record->state != STATE_WAITING) {
        g_hash_table_remove(tally->entries, key);
        return;
    }
    Entry entry = {find_or_add_team(tally, record->team), record_whole_job(record),
                   record->gpu_milli};
    count(&entry, 1);
    g_hash_table_insert(tally->entries, key, g_memdup2(&entry, sizeof entry));
}

TeamWaiting waiting_tally_of_team(const WaitingTally *tally, const char *team)
{
    const TeamTally *found = g_hash_table_lookup(tally->teams, team);
    return found ? (TeamWaiting){g_hash_table_size(found->parts), found->gpu_milli}
                 : (TeamWaiting){0};
}
