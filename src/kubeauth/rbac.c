#include "kubeauth/rbac.h"

static const struct {
    const char *verb;
    const char *group;
    const char *resource;
} ATTRIBUTES[] = {
    [RIGHT_SEE] = {"list", "", "pods"},
    [RIGHT_CANCEL] = {"delete", "", "pods"},
    /* No such kind exists, so only a wildcard or a rule meant for us grants it. */
    [RIGHT_ADMINISTER] = {"update", "gpuaas.io", "schedulers"},
};

typedef struct {
    Call *call;
    guint open;
} Batch;

typedef struct {
    Batch *batch;
    RightsQuestion *question;
} Inquiry;

static void close_one(Batch *batch)
{
    if (--batch->open)
        return;
    api_resume(batch->call);
    g_free(batch);
}

static json_t *digest_access_review(KubeClient *client G_GNUC_UNUSED, json_t *review)
{
    return json_is_true(json_object_get(json_object_get(review, "status"), "allowed")) ? json_true()
                                                                                       : NULL;
}

static void on_verdict(void *context, json_t *allowed, const char *problem)
{
    g_autofree Inquiry *inquiry = context;
    Call *call = inquiry->batch->call;
    inquiry->question->verdict = allowed ? VERDICT_GRANTED : VERDICT_REFUSED;
    if (problem && !call->error)
        error_set(&call->error, ERROR_UNAVAILABLE,
                  "the service cannot ask the API server what you may do: %s", problem);
    close_one(inquiry->batch);
}

static json_t *access_review(json_t *identity, const RightsQuestion *question)
{
    json_t *spec = json_copy(identity);
    json_object_set_new(spec, "resourceAttributes",
                        json_pack("{ss ss ss so}", "verb", ATTRIBUTES[question->right].verb,
                                  "group", ATTRIBUTES[question->right].group, "resource",
                                  ATTRIBUTES[question->right].resource, "namespace",
                                  json_text(question->namespace)));
    return json_pack("{ss ss so}", "apiVersion", "authorization.k8s.io/v1", "kind",
                     "SubjectAccessReview", "spec", spec);
}

void rbac_look_up(Reviews *reviews, Call *call)
{
    g_autoptr(GPtrArray) questions = rights_take_questions(call->caller.rights);
    Batch *batch = g_new(Batch, 1);
    /* One more, so that answers from memory can't end it before all is asked. */
    *batch = (Batch){call, questions->len + 1};
    for (guint i = 0; i < questions->len; i++) {
        Inquiry *inquiry = g_new(Inquiry, 1);
        *inquiry = (Inquiry){batch, questions->pdata[i]};
        g_autoptr(json_t) review = access_review(call->caller.identity, inquiry->question);
        reviews_ask(reviews, "/apis/authorization.k8s.io/v1/subjectaccessreviews", review,
                    digest_access_review, on_verdict, inquiry);
    }
    close_one(batch);
}
