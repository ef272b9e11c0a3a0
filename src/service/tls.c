#include "service/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <sys/stat.h>

#include "service/log.h"

enum {
    CHECK_EVERY_S = 1,
    SELF_SIGNED_DAYS = 3650,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_EXTENSION, X509_EXTENSION_free)

struct Tls {
    char *certificate_path;
    char *key_path;
    char *authorities_path; /* of clients; or NULL */
    char *version;          /* of the files, when they were last tried */
    SSL_CTX *context;
    struct event *check;
    void (*renewed)(void *context); /* or NULL */
    void *renewed_context;
};

bool tls_fail(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    unsigned long fault = ERR_get_error();
    const char *cause = ERR_SYSTEM_ERROR(fault) ? g_strerror(ERR_GET_REASON(fault))
                                                : ERR_reason_error_string(fault);
    ERR_clear_error();
    return error_set(error, code, "%s: %s", what, cause ? cause : "OpenSSL gives no cause");
}

static bool use_files(SSL_CTX *context, const Tls *tls, GError **error)
{
    if (SSL_CTX_use_certificate_chain_file(context, tls->certificate_path) != 1)
        return tls_fail(error, ERROR_INPUT, "cannot read a PEM certificate from %s",
                        tls->certificate_path);
    if (SSL_CTX_use_PrivateKey_file(context, tls->key_path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return tls_fail(error, ERROR_INPUT, "cannot read the unencrypted PEM key of %s from %s",
                        tls->certificate_path, tls->key_path);
    return true;
}

/* The verdict stays with the session, for tls_certified_name(). */
static int let_in(int is_valid G_GNUC_UNUSED, X509_STORE_CTX *chain G_GNUC_UNUSED)
{
    return 1;
}

static bool use_authorities(SSL_CTX *context, const char *path, GError **error)
{
    /* Told their names, a browser doesn't offer its user's other certificates. */
    STACK_OF(X509_NAME) *names = SSL_load_client_CA_file(path);
    SSL_CTX_set_client_CA_list(context, names);
    if (!names || SSL_CTX_load_verify_file(context, path) != 1)
        return tls_fail(error, ERROR_INPUT, "cannot read PEM certificates from %s", path);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, let_in);
    SSL_CTX_set_session_id_context(context, (const unsigned char *)"gpuaas", sizeof "gpuaas");
    return true;
}

static bool load(Tls *tls, GError **error)
{
    ERR_clear_error();
    g_autoptr(SSL_CTX) context = SSL_CTX_new(TLS_server_method());
    if (!context)
        return tls_fail(error, ERROR_FAILED, "cannot set up TLS");
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    /* With no passphrase at all, OpenSSL would wait for one on the terminal. */
    SSL_CTX_set_default_passwd_cb_userdata(context, "");
    if (!use_files(context, tls, error) ||
        (tls->authorities_path && !use_authorities(context, tls->authorities_path, error)))
        return false;
    SSL_CTX_free(tls->context);
    tls->context = g_steal_pointer(&context);
    return true;
}

static bool files_have_changed(Tls *tls)
{
    GString *version = g_string_new(NULL);
    for (char **path =
             (char *[]){tls->certificate_path, tls->key_path, tls->authorities_path, NULL};
         *path; path++) {
        struct stat facts;
        if (stat(*path, &facts) == 0)
            g_string_append_printf(version, "%ju %jd.%ld %jd;", (uintmax_t)facts.st_ino,
                                   (intmax_t)facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec,
                                   (intmax_t)facts.st_size);
    }
    g_autofree char *before = tls->version;
    tls->version = g_string_free(version, FALSE);
    return g_strcmp0(before, tls->version) != 0;
}

static void follow_files(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    Tls *tls = context;
    g_autoptr(GError) error = NULL;
    if (!files_have_changed(tls))
        return;
    if (!load(tls, &error)) {
        log_line("warning: keeping the old certificate: %s", error->message);
        return;
    }
    if (tls->renewed)
        tls->renewed(tls->renewed_context);
    log_line("serving the new certificate in %s", tls->certificate_path);
}

Tls *tls_create(struct event_base *loop, const char *certificate_path, const char *key_path,
                GError **error)
{
    Tls *tls = g_new(Tls, 1);
    *tls = (Tls){g_strdup(certificate_path), g_strdup(key_path),
                 .check = event_new(loop, -1, EV_PERSIST, follow_files, tls)};
    files_have_changed(tls);
    if (!load(tls, error)) {
        tls_destroy(tls);
        return NULL;
    }
    event_add(tls->check, &(struct timeval){.tv_sec = CHECK_EVERY_S});
    return tls;
}

void tls_destroy(Tls *tls)
{
    if (!tls)
        return;
    event_free(tls->check);
    SSL_CTX_free(tls->context);
    g_free(tls->certificate_path);
    g_free(tls->key_path);
    g_free(tls->authorities_path);
    g_free(tls->version);
    g_free(tls);
}

const char *tls_certificate_path(const Tls *tls)
{
    return tls->certificate_path;
}

const char *tls_key_path(const Tls *tls)
{
    return tls->key_path;
}

void tls_on_renewal(Tls *tls, void (*renewed)(void *context), void *context)
{
    tls->renewed = renewed;
    tls->renewed_context = context;
}

void tls_stop_following(Tls *tls)
{
    event_del(tls->check);
}

bool tls_trust_clients(Tls *tls, const char *authorities_path, GError **error)
{
    tls->authorities_path = g_strdup(authorities_path);
    files_have_changed(tls);
    return load(tls, error);
}

char *tls_certified_name(const SSL *session)
{
    const X509 *certificate = SSL_get0_peer_certificate(session);
    if (!certificate || SSL_get_verify_result(session) != X509_V_OK)
        return NULL;
    const X509_NAME *subject = X509_get_subject_name(certificate);
    int at = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
    unsigned char *text = NULL;
    int length = at < 0 ? 0
                        : ASN1_STRING_to_UTF8(
                              &text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, at)));
    bool is_text = length > 0 && !memchr(text, 0, (size_t)length);
    char *name = is_text ? g_strndup((const char *)text, (gsize)length) : NULL;
    OPENSSL_free(text);
    return name;
}

SSL *tls_start_session(const Tls *tls)
{
    SSL *session = SSL_new(tls->context);
    if (!session)
        g_error("out of memory for a TLS session");
    return session;
}

char *tls_key_digest(const Tls *tls)
{
    unsigned char *key = NULL;
    int length = i2d_PUBKEY(SSL_CTX_get0_privatekey(tls->context), &key);
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256(key, (size_t)MAX(length, 0), digest);
    OPENSSL_free(key);
    return g_base64_encode(digest, sizeof digest);
}

static bool fill_certificate(X509 *certificate, EVP_PKEY *key)
{
    g_autoptr(X509_EXTENSION) names = X509V3_EXT_conf_nid(
        NULL, NULL, NID_subject_alt_name, "DNS:gpuaas,DNS:localhost,IP:127.0.0.1,IP:::1");
    X509_NAME *subject = X509_get_subject_name(certificate);
    return names && X509_set_version(certificate, X509_VERSION_3) &&
           ASN1_INTEGER_set_int64(X509_get_serialNumber(certificate), g_get_real_time()) &&
           X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, NULL) &&
           X509_time_adj_ex(X509_getm_notAfter(certificate), SELF_SIGNED_DAYS, 0, NULL) &&
           X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (const unsigned char *)"gpuaas",
                                      -1, -1, 0) &&
           X509_set_issuer_name(certificate, subject) && X509_add_ext(certificate, names, -1) &&
           X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256());
}

bool tls_ensure_self_signed(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(EVP_PKEY) key = EVP_EC_gen("P-256");
    g_autoptr(X509) certificate = X509_new();
    g_autoptr(BIO) text = BIO_new(BIO_s_mem());
    if (!key || !certificate || !text || !fill_certificate(certificate, key) ||
        !PEM_write_bio_X509(text, certificate) ||
        !PEM_write_bio_PrivateKey(text, key, NULL, NULL, 0, NULL, NULL))
        return tls_fail(error, ERROR_FAILED, "cannot make a certificate");
    char *pem = NULL;
    long length = BIO_get_mem_data(text, &pem);
    return g_file_set_contents_full(path, pem, length,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error);
}
