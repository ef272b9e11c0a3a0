#include "kubeauth/ticket.h"

#include <openssl/rand.h>

#include "service/tls.h"

#define SIGNER "gpuaas.io/ticket"

enum {
    SECRET_BYTES = 32,
    LIFE_MINUTES = 5, /* mostly room for a difference between our clock and the API server's */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_REQ, X509_REQ_free)

static char *record_name(const char *secret)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    return g_strconcat("gpuaas-", hash, NULL);
}

/* The API server insists on a well-formed request. Its key is thrown away. */
static char *make_dummy_request(void)
{
    g_autoptr(EVP_PKEY) key = EVP_EC_gen("P-256");
    g_autoptr(X509_REQ) request = X509_REQ_new();
    g_autoptr(BIO) text = BIO_new(BIO_s_mem());
    if (!key || !request || !text || !X509_REQ_set_pubkey(request, key) ||
        !X509_REQ_sign(request, key, EVP_sha256()) || !PEM_write_bio_X509_REQ(text, request))
        return NULL;
    char *pem = NULL;
    long length = BIO_get_mem_data(text, &pem);
    return g_base64_encode((const guchar *)pem, (gsize)length);
}

json_t *ticket_make(char **secret, GError **error)
{
    unsigned char bytes[SECRET_BYTES];
    g_autofree char *request = make_dummy_request();
    if (!request || RAND_bytes(bytes, sizeof bytes) != 1) {
        tls_fail(error, ERROR_FAILED, "cannot make a ticket");
        return NULL;
    }
    *secret = g_base64_encode(bytes, sizeof bytes);
    g_autofree char *name = record_name(*secret);
    return json_pack("{ss ss s{ss} s{ss ss s[s]}}", "apiVersion", "certificates.k8s.io/v1", "kind",
                     "CertificateSigningRequest", "metadata", "name", name, "spec", "signerName",
                     SIGNER, "request", request, "usages", "digital signature");
}

char *ticket_record_path(const char *secret)
{
    g_autofree char *name = record_name(secret);
    return g_strconcat(TICKET_RECORDS "/", name, NULL);
}

bool ticket_is_record(const json_t *object)
{
    const json_t *signer = json_object_get(json_object_get(object, "spec"), "signerName");
    return g_strcmp0(json_string_value(signer), SIGNER) == 0;
}

bool ticket_is_fresh(const json_t *record)
{
    const char *text = json_string_value(
        json_object_get(json_object_get(record, "metadata"), "creationTimestamp"));
    g_autoptr(GDateTime) made = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return made && g_date_time_difference(now, made) < LIFE_MINUTES * G_TIME_SPAN_MINUTE;
}
