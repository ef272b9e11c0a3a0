/* A ticket proves who someone is without their cluster credential, whatever kind that is.
 *
 * It is a random secret. Its holder creates a CertificateSigningRequest named after the secret's
 * hash, in which the API server records who created it. The service hashes the secret that it is
 * shown, reads that record, and deletes it. Nothing is ever signed. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define TICKET_HEADER "Gpuaas-Ticket"
#define TICKET_RECORDS "/apis/certificates.k8s.io/v1/certificatesigningrequests"

/* Returns the object to POST to TICKET_RECORDS. The caller frees it, and *secret. */
json_t *ticket_make(char **secret, GError **error);

/* Where its record is, if it has one. The caller frees it. */
char *ticket_record_path(const char *secret);

/* Whether it was made as a ticket, and not for another signer under a name of someone's choice. */
bool ticket_is_record(const json_t *object);
bool ticket_is_fresh(const json_t *record);
