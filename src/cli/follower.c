#include "cli/follower.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/job_state.h"
#include "cli/why_text.h"

enum {
    RECONNECT_MS = 250,
    /* The pause between explanations doubles, so a long wait fills no screen. */
    FIRST_PAUSE_US = 4 * G_USEC_PER_SEC,
    LONGEST_PAUSE_US = 600 * G_USEC_PER_SEC,
};

static size_t event_count(const json_t *job)
{
    return json_array_size(json_object_get(job, "events"));
}

static void tell_event(Follower *follower, const json_t *event)
{
    const char *kind = client_text(event, "event");
    follower->starts += g_str_equal(kind, "started");
    /* It comes in the midst of a person's work, perhaps in a window that they aren't watching. */
    if (client_flag(follower->job, "interactive") && isatty(STDERR_FILENO) &&
        g_strv_contains((const char *[]){"expiring", "preempted", "idle", "cancelled", NULL}, kind))
        fputs("\a\r\n", stderr);
    /* The exit status says that the command has exited. */
    if (!g_str_equal(kind, "submitted") && !g_str_equal(client_text(event, "reason"), "exited"))
        command_say("%s", client_text(event, "message"));
}

static void take_news(Follower *follower, json_t *job)
{
    g_autoptr(json_t) before = follower->job;
    follower->job = json_incref(job);
    for (size_t i = event_count(before); i < event_count(job); i++)
        tell_event(follower, json_array_get(json_object_get(job, "events"), i));
    if (event_count(job) > event_count(before)) {
        g_clear_pointer(&follower->told, json_decref);
        follower->asks_at_us = 0;
        follower->pause_us = FIRST_PAUSE_US;
    }
}

static bool says_the_same(const json_t *why, const json_t *told)
{
    static const char *const fields[] = {"reason", "ownership", "place", "suggestions"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (!json_equal(json_object_get(why, fields[i]), json_object_get(told, fields[i])))
            return false;
    return true;
}

static void explain_wait(Follower *follower, int interrupt)
{
    int64_t now_us = g_get_monotonic_time();
    if (!job_is_waiting(follower->job) || now_us < follower->asks_at_us)
        return;
    follower->asks_at_us = now_us + follower->pause_us;
    follower->pause_us = MIN(2 * follower->pause_us, LONGEST_PAUSE_US);
    g_autofree char *path = client_job_path(follower->id, "/why");
    g_autoptr(json_t) why = client_get_unless(path, interrupt, NULL);
    if (!job_is_waiting(why) || says_the_same(why, follower->told))
        return;
    g_autoptr(GPtrArray) lines = why_text(why);
    for (guint i = 0; i < lines->len; i++)
        command_say("%s", (char *)lines->pdata[i]);
    json_decref(follower->told);
    follower->told = g_steal_pointer(&why);
}

void follower_init(Follower *follower, json_t *job)
{
    *follower = (Follower){.id = client_integer(job, "id")};
    take_news(follower, job);
}

void follower_clear(Follower *follower)
{
    g_clear_pointer(&follower->job, json_decref);
    g_clear_pointer(&follower->told, json_decref);
}

bool follower_withdraw(const Follower *follower)
{
    g_autofree char *path = client_job_path(follower->id, "/cancel");
    g_autoptr(json_t) job = client_post(path, NULL, NULL);
    if (job)
        command_say("job %" PRId64 " is withdrawn", follower->id);
    return job != NULL;
}

static void wait_for_service(Follower *follower, int interrupt)
{
    /* One failure proves nothing: a request also times out while we are suspended. */
    if (++follower->failures == 2 && job_is_waiting(follower->job))
        command_say("the service is down; job %" PRId64 " keeps its place until it is back",
                    follower->id);
    poll(&(struct pollfd){interrupt, POLLIN}, 1, RECONNECT_MS);
}

bool follower_wait(Follower *follower, int interrupt, GError **error)
{
    explain_wait(follower, interrupt);
    g_autofree char *query = g_strdup_printf("?events_seen=%zu", event_count(follower->job));
    g_autofree char *path = client_job_path(follower->id, query);
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) job = client_get_unless(path, interrupt, &failure);
    if (failure && error_code(failure) != ERROR_NOT_FOUND) {
        wait_for_service(follower, interrupt);
        return true;
    }
    if ((job || failure) && !job_check_same(follower->job, job, error))
        return false;
    if (job) {
        follower->failures = 0;
        take_news(follower, job);
    }
    return true;
}
