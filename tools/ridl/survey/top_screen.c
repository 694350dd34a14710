#include "tools/ridl/survey/top_screen.h"

#include "tools/ridl/console.h"

#include <ridl/node.h>

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <termios.h>
#include <unistd.h>

#define ENTER "\033[?1049h\033[?25l"
#define LEAVE "\033[?25h\033[?1049l"
#define LINE_AT "\033[%d;1H\033[K"
#define BOLD "\033[1m"
#define INVERSE "\033[7m"
#define PLAIN "\033[m"

static struct {
    bool is_open, reads_keys;
    struct termios saved;
    struct winsize drawn;
    long scroll;
} screen;

static struct winsize size_now(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    return size;
}

bool screen_open(void)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || !terminal || strcmp(terminal, "dumb") == 0)
        return false;
    if (tcgetattr(STDIN_FILENO, &screen.saved) == 0) {
        struct termios keys = screen.saved;
        keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        keys.c_cc[VMIN] = 1;
        /* Either would leave the shell on this page. */
        keys.c_cc[VSUSP] = keys.c_cc[VQUIT] = _POSIX_VDISABLE;
        screen.reads_keys = tcsetattr(STDIN_FILENO, TCSANOW, &keys) == 0;
    }
    fputs(ENTER, stdout);
    atexit(screen_close);
    return screen.is_open = true;
}

void screen_close(void)
{
    if (screen.reads_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &screen.saved);
    if (screen.is_open) {
        fputs(LEAVE, stdout);
        fflush(stdout);
    }
    screen.is_open = screen.reads_keys = false;
}

int screen_width(void)
{
    return size_now().ws_col;
}

static void draw_line(int row, const char *style, const char *line, size_t length)
{
    printf(LINE_AT "%s", row, style);
    print_safely(stdout, "%.*s", (int)MIN(length, screen.drawn.ws_col), line);
    fputs(PLAIN, stdout);
}

void screen_draw(const struct text *page, size_t head)
{
    screen.drawn = size_now();
    const char *end = page->data + page->length;
    long count = 0, rows = screen.drawn.ws_row;
    for (const char *place = page->data; place < end; place++)
        count += *place == '\n';
    long hidden = count > rows ? count - (rows - 1) : 0; /* the last row then says so */
    screen.scroll = MAX(MIN(screen.scroll, hidden), 0);

    int row = 1;
    long number = 0;
    for (const char *line = page->data; line < end && row <= rows - (hidden > 0); number++) {
        size_t length = (size_t)((const char *)memchr(line, '\n', (size_t)(end - line)) - line);
        if (number < (long)head)
            draw_line(row++, number ? INVERSE : "", line, length);
        else if (number >= (long)head + screen.scroll)
            draw_line(row++, *line == ' ' ? "" : BOLD, line, length);
        line += length + 1;
    }
    char foot[80];
    snprintf(foot, sizeof foot, "%ld lines above, %ld below; the arrows and the page keys scroll",
             screen.scroll, hidden - screen.scroll);
    if (hidden)
        draw_line(row++, INVERSE, foot, strlen(foot));
    if (row <= rows)
        printf(LINE_AT "\033[J", row);
    fflush(stdout);
}

static enum screen_event read_keys(void)
{
    const long page = screen.drawn.ws_row / 2;
    const struct {
        const char *key;
        long lines;
    } moves[] = {{"j", 1},    {"\033[B", 1},     {"k", -1},         {"\033[A", -1},
                 {" ", page}, {"\033[6~", page}, {"\033[5~", -page}};
    char keys[64] = "";
    if (read(STDIN_FILENO, keys, sizeof keys - 1) <= 0 || strchr(keys, 'q'))
        return SCREEN_QUIT;
    for (const char *key = keys; *key; key++)
        for (size_t i = 0; i < COUNT_OF(moves); i++)
            if (strncmp(key, moves[i].key, strlen(moves[i].key)) == 0)
                screen.scroll += moves[i].lines;
    return SCREEN_CHANGED;
}

enum screen_event screen_wait(int64_t until)
{
    for (int64_t left; !should_stop() && (left = until - ridl_monotonic_ns()) > 0;) {
        struct pollfd input = {.fd = screen.reads_keys ? STDIN_FILENO : -1, .events = POLLIN};
        if (ppoll(&input, 1, &(struct timespec){.tv_nsec = MIN(left, STOP_INTERVAL)}, NULL) > 0)
            return read_keys();
        struct winsize size = size_now();
        if (size.ws_col != screen.drawn.ws_col || size.ws_row != screen.drawn.ws_row)
            return SCREEN_CHANGED;
    }
    return should_stop() ? SCREEN_QUIT : SCREEN_TIME_IS_UP;
}
