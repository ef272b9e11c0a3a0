/* The Kubernetes client as a program, for tests/test_kube_client.py.
 *
 *     kube_driver [KUBECONFIG | --in-cluster DIRECTORY]
 *
 * Each line of input is a list of orders in JSON, and each line of output something that came of
 * one. */
#include <event2/buffer.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kubeapi/blocking.h"
#include "kubeapi/informer.h"
#include "kubeapi/lease.h"
#include "kubeapi/path.h"

static struct event_base *loop;
static KubeConfig *config;
static KubeClient *client;
static GPtrArray *informers;
static KubeLease *lease;

static void say(json_t *news)
{
    json_dumpf(news, stdout, JSON_COMPACT);
    putchar('\n');
    fflush(stdout);
    json_decref(news);
}

static const char *text_in(const json_t *order, const char *key)
{
    return json_string_value(json_object_get(order, key));
}

static int number_in(const json_t *order, const char *key)
{
    return (int)json_integer_value(json_object_get(order, key));
}

static void on_reply(void *id, const KubeReply *reply)
{
    say(json_pack("{s:s, s:i, s:i, s:s?, s:o?}", "what", "reply", "id", GPOINTER_TO_INT(id),
                  "status", reply->status, "problem", reply->problem, "body",
                  kube_reply_json(reply)));
}

static void ask(const KubeRequest *request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(KubeCredential) credential = kube_credential_fetch(config, true, &error);
    json_t *body = credential ? kube_ask(config, credential, request, &error) : NULL;
    say(json_pack("{s:s, s:s?, s:o?}", "what", "answer", "problem", error ? error->message : NULL,
                  "body", body));
}

static void request(const json_t *order)
{
    const char *name = text_in(order, "name");
    g_autofree char *suffix = name ? kube_path("/%s", name) : g_strdup("");
    g_autofree char *path = suffix ? g_strconcat(text_in(order, "path"), suffix, NULL) : NULL;
    KubeRequest request = {
        .verb = json_object_get(order, "body") ? KUBE_POST : KUBE_GET,
        .path = path,
        .body = json_object_get(order, "body"),
        .priority = json_is_true(json_object_get(order, "feedback")) ? KUBE_FEEDBACK : KUBE_URGENT,
        .idempotent = json_is_true(json_object_get(order, "idempotent")),
        .timeout_ms = number_in(order, "timeout_ms"),
    };
    if (json_is_true(json_object_get(order, "blocking")))
        ask(&request);
    else
        kube_client_send(client, &request, on_reply, GINT_TO_POINTER(number_in(order, "id")), NULL);
}

static void on_changed(void *context G_GNUC_UNUSED, json_t *object)
{
    say(json_pack("{s:s, s:s}", "what", "changed", "name",
                  text_in(json_object_get(object, "metadata"), "name")));
}

static void on_deleted(void *context G_GNUC_UNUSED, const KubeName *name, json_t *last)
{
    say(json_pack("{s:s, s:s}", "what", last ? "deleted" : "missed", "name", name->name));
}

static void on_synced(void *context G_GNUC_UNUSED)
{
    g_assert(informers->len > 1 || kube_informer_is_synced(informers->pdata[0]));
    say(json_pack("{s:s}", "what", "synced"));
}

static void on_refused(void *context G_GNUC_UNUSED, const KubeReply *reply)
{
    say(json_pack("{s:s, s:i}", "what", "refused", "status", reply->status));
}

static void on_acquired(void *context G_GNUC_UNUSED)
{
    say(json_pack("{s:s}", "what", "acquired"));
}

static void on_lost(void *context G_GNUC_UNUSED, const char *why)
{
    g_assert(!kube_lease_is_held(lease));
    say(json_pack("{s:s, s:s}", "what", "lost", "why", why));
}

static void obey(const json_t *order)
{
    const char *what = text_in(order, "do");
    if (strcmp(what, "request") == 0) {
        request(order);
    } else if (strcmp(what, "inform") == 0) {
        KubeInformer *informer = kube_informer_create(
            client, &(KubeInformerSpec){text_in(order, "path"), text_in(order, "labels"), NULL,
                                        number_in(order, "watch_s"), on_changed, on_deleted,
                                        on_synced, on_refused});
        g_ptr_array_add(informers, informer);
    } else if (strcmp(what, "lease") == 0) {
        lease = kube_lease_create(
            client, &(KubeLeaseSpec){config->namespace, "gpuaas", text_in(order, "identity"),
                                     number_in(order, "duration_s"), on_acquired, on_lost});
    } else {
        g_assert(strcmp(what, "freeze") == 0);
        raise(SIGSTOP);
    }
}

/* All the orders of a line are obeyed before the loop runs again. */
static void on_input(evutil_socket_t input, short what G_GNUC_UNUSED, void *buffer)
{
    if (evbuffer_read(buffer, input, -1) <= 0)
        event_base_loopbreak(loop);
    for (char *line; (line = evbuffer_readln(buffer, NULL, EVBUFFER_EOL_LF)); free(line)) {
        g_autoptr(json_t) orders = json_loads(line, 0, NULL);
        for (size_t i = 0; i < json_array_size(orders); i++)
            obey(json_array_get(orders, i));
    }
}

static void run(void)
{
    struct evbuffer *buffer = evbuffer_new();
    struct event *input = event_new(loop, STDIN_FILENO, EV_READ | EV_PERSIST, on_input, buffer);
    event_add(input, NULL);
    event_base_dispatch(loop);
    event_free(input);
    evbuffer_free(buffer);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    loop = event_base_new();
    informers = g_ptr_array_new_with_free_func((GDestroyNotify)kube_informer_destroy);
    g_autoptr(GError) error = NULL;
    config = argc == 3 ? kube_config_in_cluster(argv[2], &error)
                       : kube_config_read(argv[1], NULL, &error);
    client = config ? kube_client_create(loop, config, &error) : NULL;
    if (client)
        run();
    else
        fprintf(stderr, "%s\n", error->message);
    g_ptr_array_unref(informers);
    kube_lease_destroy(lease);
    kube_client_destroy(client);
    kube_config_destroy(config);
    event_base_free(loop);
    return error ? 2 : 0;
}
