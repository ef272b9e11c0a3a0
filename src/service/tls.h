/* The server's certificate and key, which follow their files. */
#pragma once

#include <event2/event.h>
#include <openssl/ssl.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)

typedef struct Tls Tls;

/* Both files are PEM, and may be the same one. While they hold no matching pair, as half-way
 * through a rotation, the last good one is served. */
Tls *tls_create(struct event_base *loop, const char *certificate_path, const char *key_path,
                GError **error);
void tls_destroy(Tls *tls);

const char *tls_certificate_path(const Tls *tls);
const char *tls_key_path(const Tls *tls);

/* Calls `renewed` whenever a new pair is served. */
void tls_on_renewal(Tls *tls, void (*renewed)(void *context), void *context);
void tls_stop_following(Tls *tls);

/* Asks clients for a certificate of this file's authorities, and lets in those without one too. */
bool tls_trust_clients(Tls *tls, const char *authorities_path, GError **error);
/* The common name of the client's certificate, if it is such a one; or NULL. The caller frees it.
 */
char *tls_certified_name(const SSL *session);

/* For one new connection. */
SSL *tls_start_session(const Tls *tls);

/* The SHA-256 of the public key in base64, by which a client can know us. The caller frees it. */
char *tls_key_digest(const Tls *tls);

/* Writes a new key and a self-signed certificate to `path`, unless that exists. */
bool tls_ensure_self_signed(const char *path, GError **error);

/* Appends OpenSSL's cause to the message, and returns false. */
bool tls_fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
