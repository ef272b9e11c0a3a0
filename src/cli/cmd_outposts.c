/* The commands of the service's children that talk TCP: see service/outpost.h. */
#include <unistd.h>

#include "cli/command.h"
#include "local/relay.h"
#include "service/courier.h"
#include "service/log.h"

/* Threads may still be at work, so nothing is torn down. */
static int run_to_the_end(bool (*work)(GError **error))
{
    GError *error = NULL;
    if (!work(&error))
        log_line("error: %s", error->message);
    _exit(error ? EXIT_FAILED : EXIT_DONE);
}

static int run_relay(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
    return run_to_the_end(relay_run);
}

static int run_courier(int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED)
{
    return run_to_the_end(courier_run);
}

const Command cmd_relay = {.name = RELAY_COMMAND, .run = run_relay};
const Command cmd_courier = {.name = COURIER_COMMAND, .run = run_courier};
