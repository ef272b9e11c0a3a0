/* What a cluster sends. The input starts with a call to the routing webhook, or with what an exec
 * plugin prints. The API server's replies follow (fake_api_server.h): the Lease, lists and watches
 * of pods, and the objects that speak for those. */
#include <string.h>
#include <unistd.h>

#include "fuzz/fake_api_server.h"
#include "fuzz/fake_listener.h"
#include "fuzz/fuzz.h"
#include "kube/admission.h"
#include "kube/declared.h"
#include "kubeapi/credential.h"
#include "kubeapi/informer.h"
#include "kubeapi/lease.h"
#include "service/tcp.h"

enum {
    STATUS_OK = 200,
    STATUS_BAD_REQUEST = 400,
    MOST_READINGS = 8, /* of the pods: each may show one more owner to ask for */
};

static const char *plugin_output;

/* No program runs. A process is not its own child, so nothing is waited for either. */
STAND_IN_FOR(g_spawn_async_with_fds);
// NOLINTNEXTLINE(readability-function-size): the parameters are GLib's
gboolean fake_g_spawn_async_with_fds(G_GNUC_UNUSED const char *directory,
                                     G_GNUC_UNUSED char **arguments,
                                     G_GNUC_UNUSED char **environment,
                                     G_GNUC_UNUSED GSpawnFlags flags,
                                     G_GNUC_UNUSED GSpawnChildSetupFunc setup,
                                     G_GNUC_UNUSED void *context, GPid *pid, G_GNUC_UNUSED int in,
                                     int out, G_GNUC_UNUSED int err, G_GNUC_UNUSED GError **error)
{
    *pid = getpid();
    return write(out, plugin_output, strlen(plugin_output)) >= 0;
}

STAND_IN_FOR(tcp_listen);
bool fake_tcp_listen(G_GNUC_UNUSED const char *option, G_GNUC_UNUSED const char *address,
                     TcpListener *listener, G_GNUC_UNUSED GError **error)
{
    *listener = (TcpListener){NO_SOCKET};
    return true;
}

static void try_plugin(const char *output)
{
    plugin_output = output;
    KubeConfig config = {.plugin = {(char *[]){"plugin", NULL}, (char *[]){NULL},
                                    "client.authentication.k8s.io/v1"}};
    GError *error = NULL;
    g_autoptr(KubeCredential) credential = kube_credential_fetch(&config, false, &error);
    if (fuzz_check(credential, &error))
        g_assert(credential->token ? !strpbrk(credential->token, " \r\n") : !!credential->key_pem);
}

static void try_webhook(struct event_base *loop, KubeClient *client, HttpRequest *request)
{
    g_autofree char *pem = g_build_filename(fuzz_folder(), "tls.pem", NULL);
    tls_ensure_self_signed(pem, NULL);
    Admission *admission = admission_create(&(AdmissionSpec){loop, client},
                                            &(AdmissionOptions){"unused", pem, pem}, NULL);
    g_assert(admission);
    fake_listener_hand_over(request);
    event_base_loop(loop, EVLOOP_NONBLOCK);
    admission_destroy(admission);
    g_assert(fake_listener_status() == STATUS_OK || fake_listener_status() == STATUS_BAD_REQUEST);
}

static void keep_pod(void *pods, json_t *object)
{
    KubePod *pod = kube_pod_read(object);
    if (pod)
        g_ptr_array_add(pods, pod);
}

static void check_name(G_GNUC_UNUSED void *pods, const KubeName *name, G_GNUC_UNUSED json_t *last)
{
    g_assert(name->namespace && name->name && name->uid);
}

static void note_news(void *has_news)
{
    *(bool *)has_news = true;
}

static void read_declarations(const GPtrArray *pods, Relatives *relatives)
{
    relatives_take_change(relatives);
    for (guint i = 0; i < pods->len; i++) {
        g_auto(Declared) declared = declared_read(pods->pdata[i], relatives);
        g_auto(Declared) again = declared_read(pods->pdata[i], relatives);
        g_assert(declared_equal(&declared, &again) && !declared.gang == !declared.gang_name);
    }
}

static void try_pods(struct event_base *loop, KubeClient *client)
{
    g_autoptr(GPtrArray) pods = g_ptr_array_new_with_free_func((GDestroyNotify)kube_pod_unref);
    KubeInformerSpec spec = {"/api/v1/pods", .changed = keep_pod, .deleted = check_name,
                             .context = pods};
    KubeInformer *informer = kube_informer_create(client, &spec);
    bool has_news = true;
    Relatives *relatives = relatives_create(loop, client, (Scope){0}, note_news, &has_news);
    event_base_loop(loop, EVLOOP_NONBLOCK);
    for (int i = 0; has_news && i < MOST_READINGS; i++) {
        has_news = false;
        read_declarations(pods, relatives);
        event_base_loop(loop, EVLOOP_NONBLOCK);
    }
    relatives_destroy(relatives);
    kube_informer_destroy(informer);
}

static void note_loss(void *has_news, const char *why)
{
    g_assert(*why);
    note_news(has_news);
}

static void try_lease(struct event_base *loop, KubeClient *client)
{
    bool has_news = false;
    KubeLeaseSpec spec = {
        "gpuaas", "gpuaas", "us", .acquired = note_news, .lost = note_loss, .context = &has_news};
    KubeLease *lease = kube_lease_create(client, &spec);
    event_base_loop(loop, EVLOOP_NONBLOCK);
    g_assert(has_news || !kube_lease_is_held(lease));
    kube_lease_destroy(lease);
}

void fuzz_target(const char *bytes, G_GNUC_UNUSED size_t size)
{
    static struct event_base *loop;
    if (!loop)
        loop = event_base_new();
    g_autofree char *start = fake_api_server_load(bytes);
    g_autoptr(KubeClient) client = fake_api_server_create_client(loop);
    HttpRequest *request =
        g_str_has_prefix(start, "POST") ? fake_listener_make_request(start) : NULL;
    if (request) {
        try_webhook(loop, client, request);
    } else if (*start) {
        try_plugin(start);
    } else {
        try_pods(loop, client);
        try_lease(loop, client);
    }
}
