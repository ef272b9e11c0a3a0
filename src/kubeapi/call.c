#include "kubeapi/call.h"

#include <string.h>

static const KubeReply not_leading = {KUBE_NOT_LEADING, "this instance does not hold the Lease",
                                      ""};

static void leave_list(KubeCall *call)
{
    g_queue_unlink(call->list, &call->link);
    call->list = NULL;
    kube_client_wake(call->client);
}

/* One that has been tried before keeps its place at the front. */
void kube_call_enqueue(KubeCall *call)
{
    if (call->list)
        leave_list(call);
    call->list = &call->queue->waiting;
    (call->deadline ? g_queue_push_head_link : g_queue_push_tail_link)(call->list, &call->link);
    kube_client_wake(call->client);
}

static KubeExchange *end_attempt(KubeCall *call)
{
    if (call->exchange)
        kube_pool_remove(call->pool, call->exchange->handle);
    if (call->wake)
        event_del(call->wake);
    return g_steal_pointer(&call->exchange);
}

void kube_call_answer(KubeCall *call, const KubeReply *reply)
{
    kube_exchange_destroy(end_attempt(call));
    leave_list(call);
    if (reply && call->done)
        call->done(call->context, reply);
    if (call->release)
        call->release(call->context);
    if (call->wake)
        event_free(call->wake);
    g_free(call->path);
    g_bytes_unref(call->body);
    g_free(call);
}

void kube_call_cancel(KubeCall *call)
{
    if (call && call->list)
        kube_call_answer(call, NULL);
}

bool kube_call_is_held_back(const KubeCall *call)
{
    return call->fenced && timing_now() >= call->client->writable_until;
}

/* False if the owner wants no more. */
static bool pass_lines(const KubeCall *call, KubeExchange *exchange)
{
    if (!call->line || kube_exchange_status(exchange) != 200)
        return true;
    GString *text = exchange->received;
    size_t start = 0;
    for (const char *end; (end = memchr(text->str + start, '\n', text->len - start));) {
        size_t length = (size_t)(end - text->str) - start;
        if (length > 0 && !call->line(call->context, text->str + start, length))
            return false;
        start += length + 1;
    }
    g_string_erase(text, 0, (gssize)start);
    return true;
}

static void wake(evutil_socket_t none G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    KubeCall *call = context;
    if (!call->exchange)
        kube_call_enqueue(call);
    else if (!pass_lines(call, call->exchange))
        kube_call_answer(call, &(KubeReply){.status = 200, .text = ""});
}

/* A disruption budget also answers 429, but that is a verdict. */
static bool is_overload(const KubeReply *reply)
{
    return reply->status == KUBE_TOO_MANY_REQUESTS && !strstr(reply->text, "DisruptionBudget");
}

static bool retry_later(KubeCall *call, const KubeReply *reply)
{
    bool may_pass = reply->status == KUBE_NO_ANSWER || reply->status >= KUBE_SERVER_ERROR;
    if (call->lane != KUBE_LANE_REQUESTS || !(is_overload(reply) || (may_pass && call->repeatable)))
        return false;
    Millis wait = timing_back_off(call->failures++, reply->retry_after_ms);
    if (timing_now() + wait >= call->deadline)
        return false;
    timing_set_timer(call->wake, wait);
    return true;
}

void kube_call_conclude(void *owner, CURLcode result)
{
    KubeCall *call = owner;
    g_autoptr(KubeExchange) exchange = end_attempt(call);
    if (result == CURLE_ABORTED_BY_CALLBACK && !call->sent) {
        kube_call_enqueue(call); /* to wait at the fence, or be refused there */
        return;
    }
    if (result == CURLE_OPERATION_TIMEDOUT)
        kube_lanes_renew(call->client->lanes, call->lane, call->pool);
    pass_lines(call, exchange);
    if (result == CURLE_ABORTED_BY_CALLBACK)
        g_strlcpy(exchange->cause, "the connection was lost", sizeof exchange->cause);
    KubeReply reply = kube_exchange_reply(exchange, result);
    if (reply.status == KUBE_UNAUTHORIZED && !call->was_unauthorized) {
        call->was_unauthorized = true;
        kube_keyring_reject(call->client->keyring, call->credential_serial);
        kube_call_enqueue(call);
        return;
    }
    kube_complaints_hear_reply(call->client->complaints, result, &reply);
    if (!retry_later(call, &reply))
        kube_call_answer(call, &reply);
}

/* Runs just before the request goes out, which may be long after it left the queue. It runs again
 * if the connection dies, when libcurl would resend even a POST. */
static int last_check(void *context, char *remote G_GNUC_UNUSED, char *local G_GNUC_UNUSED,
                      int remote_port G_GNUC_UNUSED, int local_port G_GNUC_UNUSED)
{
    KubeCall *call = context;
    if (kube_call_is_held_back(call) || (call->sent && !call->repeatable))
        return CURL_PREREQFUNC_ABORT;
    call->sent = true;
    return CURL_PREREQFUNC_OK;
}

void kube_call_start(KubeCall *call, const KubeCredential *credential)
{
    KubeClient *client = call->client;
    if (!call->path || (call->fenced && !client->writable_until)) {
        kube_call_answer(call, call->path ? &not_leading : &kube_reply_to_bad_name);
        return;
    }
    g_queue_unlink(call->list, &call->link);
    call->list = &call->queue->under_way;
    g_queue_push_tail_link(call->list, &call->link);
    if (!call->deadline) {
        call->deadline = timing_now() + call->timeout_ms;
        call->wake = evtimer_new(client->loop, wake, call);
    }
    /* Waiting for a new credential may have used up the time. */
    Millis left = MAX(call->deadline - timing_now(), MIN(call->timeout_ms, SECOND_MS));
    call->exchange =
        kube_exchange_create(client->config, credential, call->verb, call->path, call->body, left);
    call->exchange->on_data = call->line ? call->wake : NULL;
    call->credential_serial = kube_keyring_serial(client->keyring);
    call->sent = false;
    call->pool = kube_lanes_choose(client->lanes, call->lane);
    curl_easy_setopt(call->exchange->handle, CURLOPT_PREREQFUNCTION, last_check);
    curl_easy_setopt(call->exchange->handle, CURLOPT_PREREQDATA, call);
    kube_pool_add(call->pool, call->exchange->handle, call);
}
