#include "transport/iceoryx/keeper/transcript.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TRANSCRIPT_SIZE = 4096
};

int transcript_open(void)
{
    int fd = memfd_create("transcript", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && (ftruncate(fd, TRANSCRIPT_SIZE) != 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_GROW))) {
        close(fd);
        return -1;
    }
    return fd;
}

static bool is_routine(const char *line)
{
    static const char *const remarks[] = {"Log level set", "Reserving ", "Application registered",
                                          "Assertion `false'"};
    for (size_t i = 0; i < sizeof remarks / sizeof *remarks; i++)
        if (strstr(line, remarks[i]))
            return true;
    return false;
}

static const char *after(const char *line, const char *mark)
{
    const char *found = strstr(line, mark);
    return found ? found + strlen(mark) : line;
}

void transcript_summarize(int transcript, char summary[TRANSCRIPT_SUMMARY_SIZE])
{
    char text[TRANSCRIPT_SIZE + 1] = "";
    summary[0] = '\0';
    if (pread(transcript, text, TRANSCRIPT_SIZE, 0) < 0)
        return;
    char *rest;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (is_routine(line))
            continue;
        /* These end a log line's time and level, and a failed call's place in the source. */
        const char *complaint = after(after(line, "\033[m: "), ":::  ");
        size_t used = strlen(summary);
        snprintf(summary + used, TRANSCRIPT_SUMMARY_SIZE - used, "%s%s", used ? "; " : "",
                 complaint);
    }
    for (char *character = summary; *character; character++)
        if (iscntrl((unsigned char)*character))
            *character = ' ';
}
