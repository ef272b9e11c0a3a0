/* Tells systemd, or whatever else set NOTIFY_SOCKET, how the service is. Without that variable
 * nothing happens. */
#pragma once

/* Takes the variable out of the environment, so that no child has it. Call it before any thread
 * starts. */
void notify_prepare(void);

/* Also ends a reload. `status` is what `systemctl status` shows. */
void notify_ready(const char *status);
void notify_reloading(void);
void notify_stopping(void);
