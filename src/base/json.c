#include "base/json.h"

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_milli(int64_t milli)
{
    return milli % MILLI ? json_real((double)milli / MILLI) : json_integer(milli / MILLI);
}

json_t *json_seconds(Millis time)
{
    return time >= NEVER ? json_null() : json_milli(time);
}
