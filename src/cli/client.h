/* Calls the service's API. No call leaves a descriptor open. */
#pragma once

#include <argp.h>

#include "base/error.h"
#include "base/json.h"
#include "engine/types.h"

/* Like command_parse(), with --kubeconfig and --context added. */
void client_parse(const struct argp *parser, int argc, char **argv, void *arguments);
/* How many words one of those options takes up; 0 for any other word. */
int client_option_words(const char *word);
/* Parses a command whose only option is --json. Returns whether that was given. */
bool client_parse_json_flag(int argc, char **argv, const char *help);

/* Calls go to the cluster of the current context, and not to this machine's socket. */
void client_prefer_cluster(void);
void client_close(void);

/* `path` follows /api/v1. The service's refusals come back as our own errors. */
json_t *client_get(const char *path, GError **error);
json_t *client_post(const char *path, const json_t *body, GError **error);
/* For requests that hold an environment, which only a server is sent. */
json_t *client_submit(const json_t *request, GError **error);
json_t *client_submit_to(const char *path, const json_t *request, GError **error);
/* Every page of them; `all` adds those that have ended. */
json_t *client_list_jobs(bool all, GError **error);

/* Like client_get(), but gives NULL with no error as soon as `interrupt` is readable. */
json_t *client_get_unless(const char *path, int interrupt, GError **error);

/* After a call to a service in a pod, the command that forwards `port` to it; else NULL. The caller
 * frees it. */
char *client_port_forward(int port);

/* Whether the service is down or going down, so that trying later may help. */
bool client_is_unreachable(const GError *error);

/* "/jobs/ID" and what follows; the caller frees it. */
char *client_job_path(JobId job, const char *rest);

/* Members of an answer. Text that is null or absent is "", and such a number 0. */
const char *client_text(const json_t *object, const char *key);
int64_t client_integer(const json_t *object, const char *key);
double client_number(const json_t *object, const char *key);
bool client_flag(const json_t *object, const char *key);
