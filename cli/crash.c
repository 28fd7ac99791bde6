/* The heap may be corrupt after a crash, so the handler only reads text that was prepared beforehand, and
 * calls only async-signal-safe functions. */
#include "crash.h"
#include "output.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

constexpr size_t TEXT_SIZE = 2048;

static struct fatal_signal {
    int number;
    const char *description;
    struct sigaction previous_action;
} fatal_signals[] = {
    {SIGSEGV, "SIGSEGV (invalid memory access or stack overflow)"},
    {SIGBUS, "SIGBUS (invalid memory access)"},
    {SIGFPE, "SIGFPE (arithmetic error, such as integer division by zero)"},
    {SIGILL, "SIGILL (illegal instruction)"},
    {SIGTRAP, "SIGTRAP (trap instruction)"},
    {SIGABRT, "SIGABRT (abort or failed assertion)"},
};

static char command_text[TEXT_SIZE];
static atomic_size_t flushed_task_count = SIZE_MAX; /* stays so in a process that writes no rows */

static thread_local struct {
    size_t index;
    char keys[TEXT_SIZE]; /* empty outside a task */
} current_task;

/* The handler of a stack overflow needs a stack of its own, on each thread. */
static void install_signal_stack()
{
    static thread_local char stack[1 << 16];
    static thread_local bool installed;
    if (!installed)
        installed = sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, nullptr) == 0;
}

/* Other threads may still be running earlier tasks, or writing their rows. They may also be blocked on a lock
 * that this thread holds, hence the timeout. */
static void wait_for_earlier_rows()
{
    constexpr int POLL_MS = 5;
    constexpr int TIMEOUT_MS = 10'000;
    for (int waited = 0; waited < TIMEOUT_MS && flushed_task_count < current_task.index; waited += POLL_MS)
        poll(nullptr, 0, POLL_MS);
}

static void report_crash(const char *description)
{
    char message[TEXT_SIZE + 256];
    char *end = stpcpy(message, isatty(STDERR_FILENO) ? "\r\033[K" : ""); /* erases the progress line */
    end = stpcpy(stpcpy(end, "cubesim: crashed with "), description);
    end = stpcpy(end, *current_task.keys ? " at the point: " : " in the command: ");
    end = stpcpy(stpcpy(end, *current_task.keys ? current_task.keys : command_text), "\n");
    [[maybe_unused]] ssize_t written = write(STDERR_FILENO, message, (size_t)(end - message));
}

static void handle_crash(int number)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    const struct fatal_signal *fatal = fatal_signals;
    while (fatal->number != number)
        fatal++;
    wait_for_earlier_rows();
    while (atomic_flag_test_and_set(&reported))
        pause(); /* another thread is ending the process */
    report_crash(fatal->description);
    cli_discard_outputs();
    sigaction(number, &fatal->previous_action, nullptr);
    raise(number);
}

static void append_arguments(const char *const *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(command_text);
        snprintf(command_text + length, sizeof command_text - length, "%s%s", length ? " " : "",
                 arguments[i]);
    }
}

static void set_current_task(void *, size_t task, const char *keys)
{
    install_signal_stack();
    current_task.index = task;
    snprintf(current_task.keys, sizeof current_task.keys, "%s", keys ? keys : "");
}

void cli_install_crash_handler(const cli_options *options, cube_registry *registry)
{
    cube_registry_set_observer(registry, set_current_task, nullptr);
    if (*command_text)
        return;
    append_arguments(options->operands.at, options->operands.count);
    append_arguments(options->settings.at, options->settings.count);
    install_signal_stack();
    struct sigaction action = {.sa_handler = handle_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < CUBE_COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i].number, &action, &fatal_signals[i].previous_action);
}

void cli_set_flushed_tasks(size_t task_count)
{
    flushed_task_count = task_count;
}
