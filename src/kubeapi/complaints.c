#include "kubeapi/complaints.h"

#include <string.h>

#include "service/log.h"

struct KubeComplaints {
    GHashTable *permissions; /* those found lacking, in the server's words */
    GHashTable *outages;     /* libcurl's results since the last good reply; CURLE_OK for a 401 */
    bool fetch_fails;
};

KubeComplaints *kube_complaints_create(void)
{
    KubeComplaints *complaints = g_new0(KubeComplaints, 1);
    complaints->permissions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    complaints->outages = g_hash_table_new(NULL, NULL);
    return complaints;
}

void kube_complaints_destroy(KubeComplaints *complaints)
{
    if (!complaints)
        return;
    g_hash_table_unref(complaints->permissions);
    g_hash_table_unref(complaints->outages);
    g_free(complaints);
}

/* The middle of `pods "a" is forbidden: User "u" cannot patch resource "pods" in API group "" in
 * the namespace "n"`. NULL for other replies, such as a 403 from admission. */
static char *lacking_permission(const KubeReply *reply)
{
    const char *start =
        reply->status == KUBE_FORBIDDEN ? strstr(reply->problem, "\" cannot ") : NULL;
    const char *end = start ? strstr(start, " in API group ") : NULL;
    return end ? g_strndup(start, (size_t)(end - start)) : NULL;
}

static bool is_outage(const KubeReply *reply)
{
    return reply->status == KUBE_NO_ANSWER || reply->status == KUBE_UNAUTHORIZED;
}

void kube_complaints_hear_reply(KubeComplaints *complaints, CURLcode result, const KubeReply *reply)
{
    char *permission = lacking_permission(reply);
    if (permission && g_hash_table_add(complaints->permissions, permission))
        log_line("%s; grant it, as the Helm chart's templates/rbac.yaml does", reply->problem);
    CURLcode cause = reply->status == KUBE_NO_ANSWER ? result : CURLE_OK;
    if (is_outage(reply) && g_hash_table_add(complaints->outages, GINT_TO_POINTER(cause)))
        log_line("%s", reply->problem);
    if (!reply->problem && g_hash_table_size(complaints->outages) > 0) {
        g_hash_table_remove_all(complaints->outages);
        log_line("the API server answers again");
    }
}

void kube_complaints_hear_fetch(KubeComplaints *complaints, const GError *failure)
{
    if (failure && !complaints->fetch_fails)
        log_line("cannot get credentials: %s", failure->message);
    complaints->fetch_fails = failure != NULL;
}

bool kube_complaints_cover(const KubeReply *reply)
{
    g_autofree char *permission = lacking_permission(reply);
    return permission || is_outage(reply);
}
