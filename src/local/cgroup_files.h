/* The files and folders of a cgroup file system. Any thread may call these. */
#pragma once

#include "base/error.h"

/* 1 or 2; or 0 if the folder is no cgroup. */
int cgroup_files_version(const char *folder);

bool cgroup_files_make(const char *folder, GError **error);
bool cgroup_files_write(const char *folder, const char *file, GError **error, const char *format,
                        ...) G_GNUC_PRINTF(4, 5);
/* Split at white space; none if the file can't be read. */
GStrv cgroup_files_words(const char *folder, const char *file);

/* The paths of the folder and of all beneath it, parents first. */
GPtrArray *cgroup_files_tree(const char *folder);
/* With all beneath it. Returns false if something in it is still in use. */
bool cgroup_files_remove(const char *folder);
