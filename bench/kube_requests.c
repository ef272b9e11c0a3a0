/* Sends requests to an API server as fast as it takes them, and fails if any is refused.
 *
 *     kube_requests KUBECONFIG < LINES
 *
 * Each line is "POST PATH JSON" or "PATCH PATH JSON". */
#include <stdio.h>
#include <string.h>

#include "kubeapi/client.h"

enum {
    MOST_UNANSWERED = 512
};

typedef struct {
    struct event_base *loop;
    KubeClient *client;
    char *line;
    size_t capacity;
    int status;
} Sender;

static KubeDone on_reply;

static void give_up(Sender *sender, const char *why)
{
    fprintf(stderr, "kube_requests: %s\n", why);
    sender->status = 1;
    event_base_loopbreak(sender->loop);
}

static void send_line(Sender *sender)
{
    g_auto(GStrv) words = g_strsplit(sender->line, " ", 3);
    if (g_strv_length(words) != 3) {
        give_up(sender, "a line must be VERB PATH JSON");
        return;
    }
    g_autoptr(GBytes) body = g_bytes_new(words[2], strlen(words[2]));
    KubeRequest request = {g_str_equal(words[0], "PATCH") ? KUBE_MERGE_PATCH : KUBE_POST, words[1],
                           .encoded = body};
    kube_client_send(sender->client, &request, on_reply, sender, NULL);
}

/* Returns whether any are unanswered. */
static bool send_more(Sender *sender)
{
    while (!sender->status && kube_client_backlog(sender->client) < MOST_UNANSWERED &&
           getline(&sender->line, &sender->capacity, stdin) > 0)
        send_line(sender);
    return !sender->status && kube_client_backlog(sender->client) > 0;
}

static void on_reply(void *context, const KubeReply *reply)
{
    Sender *sender = context;
    if (reply->problem)
        give_up(sender, reply->problem);
    else if (!send_more(sender))
        event_base_loopbreak(sender->loop);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: kube_requests KUBECONFIG < LINES\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(KubeConfig) config = kube_config_read(argv[1], NULL, &error);
    Sender sender = {event_base_new()};
    sender.client = config ? kube_client_create(sender.loop, config, &error) : NULL;
    if (!sender.client)
        give_up(&sender, error->message);
    else if (send_more(&sender))
        event_base_dispatch(sender.loop);
    kube_client_destroy(sender.client);
    event_base_free(sender.loop);
    free(sender.line);
    return sender.status;
}
