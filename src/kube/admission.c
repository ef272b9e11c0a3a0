#include "kube/admission.h"

#include <string.h>

#include "kube/claim_lookup.h"
#include "kube/dialects.h"
#include "kube/intake.h"
#include "kube/marks.h"
#include "kubemodel/field.h"
#include "service/http.h"
#include "service/log.h"
#include "service/tcp.h"

#define PATH "/route"
#define ROUTING_PATCH \
    "[{\"op\":\"add\",\"path\":\"/spec/schedulerName\",\"value\":\"" SCHEDULER_NAME "\"}]"

enum {
    MOST_BODY_BYTES = 1 << 20,
    STATUS_OK = 200,
    STATUS_BAD_REQUEST = 400,
};

struct Admission {
    AdmissionSpec spec;
    Tls *tls;
    Http *http;
    Reviews *lookups;
};

typedef struct {
    HttpRequest *request;
    char *uid;
} Question;

/* A ClaimVerdict. It ends the question. */
static void answer(void *context, bool routes, const char *doubt)
{
    g_autofree Question *question = context;
    g_autofree char *uid = question->uid;
    json_t *response = json_pack("{so sb}", "uid", json_text(uid), "allowed", true);
    if (routes) {
        g_autofree char *patch =
            g_base64_encode((const guchar *)ROUTING_PATCH, strlen(ROUTING_PATCH));
        json_object_set_new(response, "patchType", json_string("JSONPatch"));
        json_object_set_new(response, "patch", json_string(patch));
    } else if (doubt) {
        g_autofree char *warning = g_strconcat("not routed to gpuaas: ", doubt, NULL);
        json_object_set_new(response, "warnings", json_pack("[o]", json_text(warning)));
    }
    g_autoptr(json_t) review = json_pack("{ss ss so}", "apiVersion", "admission.k8s.io/v1", "kind",
                                         "AdmissionReview", "response", response);
    http_reply(question->request, STATUS_OK, review);
}

/* NULL unless a pod is being made. It has no UID yet, and perhaps no name or namespace. */
static KubePod *read_pod(const json_t *request)
{
    if (!field_is(request, "operation", "CREATE") || !field_is(request, "kind.kind", "Pod"))
        return NULL;
    json_t *object = field_at(request, "object");
    json_t *metadata = field_at(object, "metadata");
    json_object_set(metadata, "namespace", field_at(request, "namespace"));
    json_object_set(metadata, "uid", field_at(request, "uid"));
    json_object_set(metadata, "name", field_at(request, "uid"));
    return kube_pod_read(object);
}

/* One that is routed from beyond our namespaces would have no scheduler at all. */
static bool may_route(const Admission *admission, const KubePod *pod)
{
    const Scope *scope = &admission->spec.scope;
    KubePod routed = *pod;
    routed.scheduler_name = SCHEDULER_NAME;
    return !pod->node_name && !intake_is_ours(pod, scope) && intake_is_ours(&routed, scope);
}

static bool names_gang(const KubePod *pod)
{
    const char *own = dialects_pod_says(pod, OUR_PREFIX "gang");
    return own ? !g_str_equal(own, "false") : dialects_find_grouping(pod) != NULL;
}

/* A gang's pods with no GPU come too: the rest would wait for them for ever. */
static void decide(Admission *admission, Question *question, const json_t *request)
{
    g_autoptr(KubePod) pod = read_pod(request);
    if (!pod || !may_route(admission, pod))
        answer(question, false, NULL);
    else if (pod->gpus || names_gang(pod))
        answer(question, true, NULL);
    else
        claim_lookup(admission->lookups, pod->namespace,
                     field_at(request, "object.spec.resourceClaims"), answer, question);
}

static void on_request(void *context, HttpRequest *request)
{
    g_autoptr(json_t) review =
        g_str_equal(http_path(request), PATH) ? http_body(request, NULL) : NULL;
    const char *uid = field_text(review, "request.uid");
    if (!uid) {
        g_autoptr(json_t) refusal = json_pack("{ss ss}", "error", "input", "message",
                                              "this port takes an AdmissionReview, at POST " PATH);
        http_reply(request, STATUS_BAD_REQUEST, refusal);
        return;
    }
    Question *question = g_new(Question, 1);
    *question = (Question){request, g_strdup(uid)};
    decide(context, question, field_at(review, "request"));
}

bool admission_check(const AdmissionOptions *options, GError **error)
{
    return (!options->listen == !options->cert_path && !options->listen == !options->key_path) ||
           error_set(error, ERROR_INPUT,
                     "the API server calls a webhook only over TLS; give all of "
                     "--admission-listen, --admission-cert and --admission-key, or none");
}

Admission *admission_create(const AdmissionSpec *spec, const AdmissionOptions *options,
                            GError **error)
{
    Tls *tls = tls_create(spec->loop, options->cert_path, options->key_path, error);
    TcpListener listener;
    if (!tls || !tcp_listen("--admission-listen", options->listen, &listener, error)) {
        tls_destroy(tls);
        return NULL;
    }
    Admission *admission = g_new(Admission, 1);
    *admission = (Admission){*spec, tls,
                             http_create(spec->loop, listener.socket, tls, on_request, admission),
                             reviews_create(spec->client)};
    http_set_most_body_bytes(admission->http, MOST_BODY_BYTES);
    log_line("routing GPU pods for the API server at https://%s:%d" PATH, listener.host,
             listener.port);
    return admission;
}

void admission_destroy(Admission *admission)
{
    if (!admission)
        return;
    reviews_destroy(admission->lookups);
    http_destroy(admission->http);
    tls_destroy(admission->tls);
    g_free(admission);
}
