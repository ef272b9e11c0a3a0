#include "cli/transfer.h"

enum {
    POLL_MS = 1000
};

static size_t collect(char *bytes, size_t size, size_t count, void *answer)
{
    g_string_append_len(answer, bytes, (gssize)(size * count));
    return size * count;
}

static void drive(CURL *handle, Transfer *transfer)
{
    CURLM *multi = curl_multi_init();
    curl_multi_add_handle(multi, handle);
    struct curl_waitfd interrupt = {transfer->interrupt, CURL_WAIT_POLLIN};
    int running = 0;
    while (curl_multi_perform(multi, &running) == CURLM_OK && running && !interrupt.revents)
        curl_multi_poll(multi, &interrupt, transfer->interrupt >= 0, POLL_MS, NULL);
    int queued = 0;
    const CURLMsg *done = curl_multi_info_read(multi, &queued);
    transfer->interrupted = !done && interrupt.revents;
    transfer->result = done ? done->data.result : CURLE_RECV_ERROR;
    curl_multi_remove_handle(multi, handle);
    curl_multi_cleanup(multi);
}

void transfer_run(Transfer *transfer, CURL *handle)
{
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    if (transfer->header)
        headers = curl_slist_append(headers, transfer->header);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, (long)TRANSFER_TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, g_string_truncate(transfer->answer, 0));
    if (transfer->body)
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, transfer->body);
    drive(handle, transfer);
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &transfer->status);
    curl_slist_free_all(headers);
}
