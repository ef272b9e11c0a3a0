#include "kube/reminders.h"

#include "kube/kinship.h"
#include "service/clock.h"
#include "service/log.h"

#define PATIENCE_MS (5 * MINUTE_MS + 10 * SECOND_MS)
#define MARK_REMINDER "gpuaas.io/reminder"

struct Reminders {
    KubeClient *client;
    GHashTable *by_path; /* of the Job */
};

typedef struct {
    KubeClient *client;
    char *path;
    Millis due_at;
} Reminder;

static void reminder_destroy(void *item)
{
    g_free(((Reminder *)item)->path);
    g_free(item);
}

Reminders *reminders_create(KubeClient *client)
{
    Reminders *reminders = g_new(Reminders, 1);
    *reminders =
        (Reminders){client, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, reminder_destroy)};
    return reminders;
}

void reminders_destroy(Reminders *reminders)
{
    if (!reminders)
        return;
    g_hash_table_unref(reminders->by_path);
    g_free(reminders);
}

void reminders_note_victim(Reminders *reminders, const KubePod *pod)
{
    char *path = kinship_job_path(pod);
    if (!path)
        return;
    Reminder *reminder = g_new(Reminder, 1);
    *reminder = (Reminder){reminders->client, path, clock_now() + PATIENCE_MS};
    g_hash_table_replace(reminders->by_path, path, reminder);
}

void reminders_note_new_pod(Reminders *reminders, const KubePod *pod)
{
    g_autofree char *path = g_hash_table_size(reminders->by_path) ? kinship_job_path(pod) : NULL;
    if (path)
        g_hash_table_remove(reminders->by_path, path);
}

/* A NULL `value` removes the annotation. `done`'s context is the reminder, which goes after it. */
static void annotate(Reminder *reminder, const char *value, KubeDone *done)
{
    g_autoptr(json_t) patch =
        json_pack("{s{s{so}}}", "metadata", "annotations", MARK_REMINDER, json_text(value));
    KubeRequest request = {KUBE_MERGE_PATCH, reminder->path, patch, KUBE_FEEDBACK, true};
    kube_client_send(reminder->client, &request, done, reminder, done ? reminder_destroy : NULL);
}

static void on_annotated(void *context, const KubeReply *reply)
{
    Reminder *reminder = context;
    if (reply->status == KUBE_NOT_FOUND)
        return;
    if (reply->problem)
        log_line("warning: cannot remind %s to replace its preempted pod: %s", reminder->path,
                 reply->problem);
    annotate(reminder, NULL, NULL);
}

static gboolean send_if_due(void *path G_GNUC_UNUSED, void *item, void *now)
{
    Reminder *reminder = item;
    bool is_due = reminder->due_at <= *(const Millis *)now;
    if (is_due)
        annotate(reminder, "true", on_annotated);
    return is_due;
}

void reminders_send(Reminders *reminders)
{
    g_hash_table_foreach_steal(reminders->by_path, send_if_due, &(Millis){clock_now()});
}
