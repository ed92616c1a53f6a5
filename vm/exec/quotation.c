#include "vm/exec/quotation.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 16 << 20, QUOTATION_WIDTH = 120 };

static void write_line(FILE *out, FILE *file) {
    char text[1024];
    if (!fgets(text, sizeof text, file))
        return;
    char *start = text + strspn(text, " \t"), *end = start + strcspn(start, "\r\n");
    for (char *at = start; at < end; at++)
        *at = iscntrl((unsigned char)*at) ? ' ' : *at;
    if (end - start > QUOTATION_WIDTH)
        fprintf(out, ": %.*s...", QUOTATION_WIDTH, start);
    else if (end > start)
        fprintf(out, ": %.*s", (int)(end - start), start);
}

void write_quotation(FILE *out, const char *path, uint32_t line) {
    struct stat status;
    bool is_text = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                   status.st_size <= LARGEST_FILE; /* those of /proc have no size */
    FILE *file = is_text ? fopen(path, "re") : NULL;
    if (!file)
        return;
    for (int byte = 0; line > 1 && (byte = getc_unlocked(file)) != EOF;)
        line -= byte == '\n';
    write_line(out, file);
    fclose(file);
}
