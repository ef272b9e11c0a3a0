/* Keeps other sites from using a visitor's browser against the service. */
#pragma once

#include "service/http.h"
#include "service/listening.h"

/* Against DNS rebinding: the request must name the service by an address, or a name of its own. */
bool browser_guard_check_host(const Listening *listening, HttpRequest *request, GError **error);

/* That, and it must come from the dashboard's own page. */
bool browser_guard_check_call(const Listening *listening, HttpRequest *request, GError **error);

/* For what needs no sign-in, and which probes and scrapers ask for by any name. */
bool browser_guard_check_probe(const Listening *listening, HttpRequest *request, GError **error);
