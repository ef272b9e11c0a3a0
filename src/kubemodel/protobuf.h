/* One edit to an object in the API server's binary encoding.
 *
 * A claim's spec can't be changed, and the API server compares its drivers' parameters byte for
 * byte. Every write in JSON reformats those, and is refused if their author left so much as a space
 * in them. In this encoding they stay as they are. */
#pragma once

#include <glib.h>

/* The object with one more finalizer, and this resourceVersion. NULL if it is no such object. */
GBytes *protobuf_add_finalizer(GBytes *object, const char *finalizer, const char *version);
