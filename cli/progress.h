/* Progress on a terminal, and stopping cleanly on Ctrl-C. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

typedef struct cli_progress {
    double first, total; /* tasks */
    double started, next_update;
    bool visible, drawn;
    const char *label; /* before the counts */
} cli_progress;

/* From here on, the first SIGINT or SIGTERM only asks the work to stop. */
cli_progress cli_progress_start(double first, double total, bool quiet);

/* For work in stages: counts from 0 again, under a label. */
void cli_progress_restart(cli_progress *progress, const char *label, double total);

/* False once a signal has been received. */
bool cli_progress_show(cli_progress *progress, double done);

void cli_progress_clear(cli_progress *progress);

/* Ends the process by that signal, if there was one, as shells expect. */
void cli_reraise_signal(void);

#endif
