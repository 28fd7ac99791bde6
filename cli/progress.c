#include "progress.h"
#include "output.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static atomic_int received_signal;

/* The first SIGINT or SIGTERM only requests a stop. */
static void handle_signal(int number)
{
    if (number != SIGHUP && !atomic_exchange(&received_signal, number))
        return;
    cli_discard_outputs();
    signal(number, SIG_DFL);
    raise(number);
}

static double get_monotonic_seconds()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

cli_progress cli_progress_start(double first, double total, bool quiet)
{
    struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    struct sigaction hangup;
    if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler == SIG_DFL) /* nohup ignores it */
        sigaction(SIGHUP, &action, nullptr);
    double now = get_monotonic_seconds();
    return (cli_progress){first, total, now, now + 0.5, !quiet && isatty(STDERR_FILENO), false, ""};
}

void cli_progress_restart(cli_progress *progress, const char *label, double total)
{
    progress->label = label;
    progress->first = 0;
    progress->total = total;
    progress->started = get_monotonic_seconds();
}

static void write_duration(double seconds)
{
    if (seconds < 90)
        fprintf(stderr, "%.0f s", seconds);
    else
        fprintf(stderr, seconds < 5400 ? "%.0f min" : "%.1f h", seconds / (seconds < 5400 ? 60 : 3600));
}

bool cli_progress_show(cli_progress *progress, double done)
{
    double now = progress->visible ? get_monotonic_seconds() : 0;
    if (progress->visible && now >= progress->next_update) {
        progress->next_update = now + 0.2;
        progress->drawn = true;
        fprintf(stderr, "\r%s%lld of %.0f points done (%.0f%%) in ", progress->label, (long long)done,
                progress->total, 100 * done / progress->total);
        write_duration(now - progress->started);
        if (done > progress->first) {
            fputs(", about ", stderr);
            write_duration((now - progress->started) * (progress->total - done) / (done - progress->first));
            fputs(" left", stderr);
        }
        fputs("\033[K", stderr);
    }
    return !received_signal;
}

void cli_progress_clear(cli_progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}

void cli_reraise_signal()
{
    if (received_signal)
        raise(received_signal);
}
