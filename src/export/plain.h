/* What every export does to text first, since any of them may be printed on a terminal. */
#pragma once

/* Like text_printable(), but newlines and tabs stay. The caller frees it. */
char *plain_text(const char *text);
