#include "local/server.h"

#include <signal.h>
#include <unistd.h>

#include "local/checkpoints.h"
#include "local/escapees.h"
#include "local/gateway.h"
#include "local/gpus.h"
#include "local/local_routes.h"
#include "local/log_keeper.h"
#include "local/monitor.h"
#include "local/notify.h"
#include "local/policy_file.h"
#include "local/restored_queue.h"
#include "local/sessions.h"
#include "local/shortage.h"
#include "local/spawn.h"
#include "service/dependencies.h"
#include "service/log.h"
#include "service/status_view.h"
#include "service/stop_signals.h"

typedef struct {
    struct event_base *loop;
    PolicyFile *policy_file;
    Service *service;
    Sessions *sessions;
    Checkpoints *checkpoints;
    Dependencies *dependencies;
    GArray *first_gpus;
    Escapees *escapees;
    Workers *confiners;
    Local local;
    ShortageGuard *shortage_guard;
    LogKeeper *log_keeper;
    Api *api;
    Listening *listening; /* or NULL, and then so is the gateway */
    Gateway *gateway;
} Server;

static void server_clear(Server *server)
{
    workers_destroy(server->local.workers);
    workers_destroy(server->confiners);
    gateway_destroy(server->gateway);
    api_destroy(server->api);
    listening_close(server->listening);
    sessions_destroy(server->sessions);
    log_keeper_destroy(server->log_keeper);
    shortage_guard_destroy(server->shortage_guard);
    intake_destroy(server->local.intake);
    runner_destroy(server->local.runner);
    dependencies_destroy(server->dependencies);
    checkpoints_destroy(server->checkpoints);
    escapees_destroy(server->escapees);
    monitor_destroy(server->local.monitor);
    g_clear_pointer(&server->first_gpus, g_array_unref);
    enforcer_destroy(server->local.enforcer);
    service_destroy(server->service);
    policy_file_destroy(server->policy_file);
    state_dir_close(server->local.state);
    g_clear_pointer(&server->loop, event_base_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Server, server_clear)

static Inventory *take_inventory(const GArray *gpus, bool fake)
{
    Inventory *inventory = inventory_create(fake);
    InventoryNode *node = inventory_node_create(g_get_host_name());
    node->cpu_milli = sysconf(_SC_NPROCESSORS_ONLN) * MILLI;
    node->memory_mib = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
    hardware_add_gpus(node, gpus);
    inventory_put_node(inventory, node);
    return inventory;
}

bool server_check_kernel(GError **error)
{
    ProcessFacts self;
    int pidfd = process_look_up(getpid(), &self) ? process_open(self.id) : -1;
    if (pidfd < 0)
        return error_set_errno(
            error, ERROR_FAILED,
            "following processes needs /proc and pidfd_open (Linux 5.4 or later)");
    close(pidfd);
    return true;
}

/* The input is read first, so that a mistake in it leaves nothing behind. */
static bool open_service(Server *server, const ServerOptions *options, GError **error)
{
    g_autoptr(Policy) policy = policy_file_read_first(server->policy_file, error);
    if (!policy || !enforcer_check_options(&options->enforcement, error))
        return false;
    const char *fake = options->fake_gpus;
    const GArray *gpus = server->first_gpus =
        fake ? gpus_fake(fake, error) : gpus_discover_or_recall(options->state_path, error);
    server->local.state = gpus ? state_dir_open(options->state_path, error) : NULL;
    if (!server->local.state || !state_dir_prepare_for_processes(server->local.state, error))
        return false;
    g_autofree char *ledger = state_dir_ledger_path(server->local.state);
    g_autofree char *home = realpath(options->state_path, NULL);
    server->local.enforcer =
        enforcer_create(&options->enforcement, home ? home : ledger, fake ? NULL : gpus, error);
    if (!server->local.enforcer)
        return false;
    Inventory *inventory = take_inventory(gpus, fake != NULL);
    inventory->advisory = enforcer_advisory(server->local.enforcer);
    server->service =
        service_create(server->loop, ledger, g_steal_pointer(&policy), inventory, error);
    return server->service != NULL;
}

/* Jobs matter more than a dashboard that nobody has asked for. */
static bool open_network(Server *server, const ListenOptions *options, ApiBackend *backend,
                         GError **error)
{
    if (!listening_is_wanted(options, true))
        return true;
    g_autoptr(GError) fault = NULL;
    server->listening = listening_open(server->loop, server->local.state, options, &fault);
    backend->listening = server->listening;
    if (server->listening)
        server->gateway = gateway_create(server->loop, server->service, backend, error);
    else if (options->listen || options->tls_cert_path)
        g_propagate_error(error, g_steal_pointer(&fault));
    else
        log_line("warning: there is no dashboard: %s", fault->message);
    return server->gateway || fault;
}

static void guard_resources(Server *server, UserLimits limits)
{
    Local *local = &server->local;
    local->intake = intake_create(server->service, local->state, limits);
    server->shortage_guard = shortage_guard_create(server->loop, server->service, local->state);
    server->log_keeper =
        log_keeper_create(server->loop, server->service, local->workers, local->state, limits);
}

static void log_start(const Server *server)
{
    scheduler_log_pools(service_scheduler(server->service));
    if (!service_policy(server->service)->path)
        log_line("no policy: each user is a team, and standard jobs are never preempted");
    else
        log_line("the policy is %s", service_policy(server->service)->path);
    g_autoptr(GPtrArray) problems = status_view_problems(server->service);
    for (guint i = 0; i < problems->len; i++)
        log_line("warning: %s", (const char *)problems->pdata[i]);
    g_autofree char *advisory = advisory_describe(enforcer_advisory(server->local.enforcer), NULL);
    if (advisory)
        log_line("warning: %s", advisory);
    g_autofree char *barrier = state_dir_find_barrier(server->local.state);
    if (geteuid() != 0)
        log_line("not running as root, so serving only this user");
    else if (barrier)
        log_line("warning: other users cannot reach the socket; chmod o+x %s", barrier);
    if (server->listening) {
        log_line("'gpuaas web' prints a link to the dashboard");
        listening_announce(server->listening);
    }
    g_autofree char *socket = state_dir_socket_path(server->local.state);
    log_line("listening on %s", socket);
}

static void serve_until_stopped(const Server *server)
{
    g_autoptr(StopSignals) signals = stop_signals_create(server->loop);
    log_start(server);
    notify_ready("serving");
    event_base_dispatch(server->loop);
    notify_stopping();
    log_line("stopping; running jobs go on, and are found again at the next start");
}

bool server_run(const ServerOptions *options, GError **error)
{
    UserLimits limits;
    if (!listening_check(&options->network, true, error) || !user_limits_read(&limits, error))
        return false;
    notify_prepare();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    spawn_raise_file_limit();
    g_auto(Server) server = {.loop = event_base_new()};
    server.policy_file = policy_file_create(server.loop, options->policy_path);
    server.local.workers = workers_create(server.loop, error);
    server.confiners = server.local.workers ? workers_create(server.loop, error) : NULL;
    if (!server.confiners || !server_check_kernel(error) || !open_service(&server, options, error))
        return false;
    ApiBackend backend = local_routes_backend(&server.local);
    if (!open_network(&server, &options->network, &backend, error))
        return false;
    server.local.monitor =
        monitor_create((HardwareSpec){server.loop, server.service, server.local.enforcer,
                                      options->state_path, server.first_gpus},
                       error);
    server.sessions =
        server.local.monitor ? sessions_create(server.loop, server.service, error) : NULL;
    server.escapees = server.sessions ? escapees_create(server.loop, server.service, error) : NULL;
    int listener = server.escapees ? state_dir_listen(server.local.state, error) : -1;
    if (listener < 0)
        return false;
    server.checkpoints = checkpoints_create(server.service, server.local.state);
    server.local.runner =
        runner_create(server.loop, server.service, server.local.workers, server.confiners,
                      server.local.state, server.local.enforcer);
    restored_queue_review(server.service, server.local.state);
    server.dependencies = dependencies_create(server.service);
    guard_resources(&server, limits);
    server.api = api_create(server.loop, listener, NULL, &backend);
    api_attach(server.api, server.service);
    policy_file_attach(server.policy_file, server.service);
    serve_until_stopped(&server);
    return service_check(server.service, error);
}
