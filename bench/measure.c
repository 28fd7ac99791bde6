/* Runs a program and writes its CPU seconds, wall seconds and peak KiB to a file. A child inherits the peak
 * memory of its parent, so the parent has to be as small as this, and not Python. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double get_wall_seconds()
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double to_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: measure REPORT TIMEOUT_SECONDS PROGRAM [ARGUMENT ...]\n", stderr);
        return 2;
    }
    double start = get_wall_seconds();
    pid_t child = fork();
    if (child == 0) {
        alarm((unsigned)strtoul(argv[2], nullptr, 10));
        execvp(argv[3], argv + 3);
        perror(argv[3]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
        perror("measure");
        return 2;
    }
    double wall = get_wall_seconds() - start;
    FILE *report = fopen(argv[1], "w");
    if (!report) {
        perror(argv[1]);
        return 2;
    }
    fprintf(report, "%f %f %ld\n", to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime), wall,
            usage.ru_maxrss);
    fclose(report);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
