/* Usage: fuzz_NAME FOLDER
 * Gives the target each file of the folder, and then changed copies of it: the same ones in every
 * run. After a failure, the input is in fuzz_NAME.input beside the program. */
#include <stdio.h>

#include "fuzz/fuzz.h"
#include "fuzz/mutate.h"

enum {
    COPIES = 100,
    MOST_CHANGES = 3,
};

static void run(const GString *input, const char *note_path)
{
    remove(note_path);
    g_file_set_contents_full(note_path, input->str, (gssize)input->len, G_FILE_SET_CONTENTS_NONE,
                             0644, NULL);
    fuzz_run(input->str, input->len);
}

static void replay(const char *path, const char *note_path)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        g_error("cannot read %s", path);
    fprintf(stderr, "%s\n", path);
    for (guint32 copy = 0; copy <= COPIES; copy++) {
        g_autoptr(GString) input = g_string_new_len(bytes, (gssize)size);
        for (guint32 change = 0; copy && change <= copy % MOST_CHANGES; change++)
            mutate(input, copy * MOST_CHANGES + change);
        run(input, note_path);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(GDir) folder = argc == 2 ? g_dir_open(argv[1], 0, NULL) : NULL;
    g_autofree char *note_path = g_strconcat(argv[0], ".input", NULL);
    int count = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder)); count++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL);
        replay(path, note_path);
    }
    remove(note_path);
    if (!count)
        fprintf(stderr, "Usage: %s FOLDER, which has an input in each file\n", argv[0]);
    return count ? 0 : 2;
}
