/* gpuaas policy show, diff and reload. Each returns the exit status. */
#pragma once

#include <stdbool.h>

int policy_change_show(bool json);
int policy_change_diff_with_service(const char *path, bool json);
int policy_change_diff_files(const char *old, const char *new, const char *nodes, bool json);
int policy_change_reload(bool json);
