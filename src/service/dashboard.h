/* The dashboard's own files, which hold nothing about jobs and so need no sign-in. */
#pragma once

#include "base/embedded.h"
#include "service/http.h"

/* NULL if the request is for something else. */
const EmbeddedFile *dashboard_find(HttpRequest *request);
void dashboard_send(HttpRequest *request, const EmbeddedFile *file);
