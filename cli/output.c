#include "output.h"
#include "output_checks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Holds a burst of rows, so that a killed run leaves only whole rows. */
constexpr size_t BUFFER_SIZE = 1 << 18;

/* Those of -o and --save, for the signal handlers. */
static cli_output *_Atomic open_outputs[2];

[[noreturn]] static void refuse_output(const cli_options *options)
{
    cube_fail(options->scope, CUBE_REFUSED, "cannot write %s: %s", options->output, strerror(errno));
}

static const char *get_sibling_path(cube_scope *scope, const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return cube_format(scope, "%.*s%s", slash ? (int)(slash - path) + 1 : 0, path, name);
}

/* The directory entry that the output's symbolic links end in, which need not exist. Null if they lead to a
 * file descriptor, as /dev/stdout does: whoever opened that file expects the results in the same inode. */
static const char *resolve_links(const cli_options *options)
{
    constexpr int MAX_LINKS = 40;
    struct stat procfs;
    bool has_procfs = stat("/proc/self/fd", &procfs) == 0;
    const char *path = options->output;
    struct stat entry;
    for (int i = 0; i < MAX_LINKS && lstat(path, &entry) == 0 && S_ISLNK(entry.st_mode); i++) {
        if (has_procfs && entry.st_dev == procfs.st_dev)
            return nullptr;
        char *target = CUBE_NEW(options->scope, char, PATH_MAX + 1);
        if (readlink(path, target, PATH_MAX) < 0)
            refuse_output(options);
        path = *target == '/' ? target : get_sibling_path(options->scope, path, target);
    }
    return path;
}

/* Async-signal-safe. */
static void discard_uncommitted(const cli_output *output)
{
    if (output->committed || !output->path)
        return;
    if (output->temporary_path)
        unlink(output->temporary_path);
    else if (output->created)
        unlink(output->path);
}

void cli_discard_outputs()
{
    for (size_t i = 0; i < CUBE_COUNT(open_outputs); i++) {
        const cli_output *output = open_outputs[i];
        if (output)
            discard_uncommitted(output);
    }
}

static void release_output(void *context)
{
    cli_output *output = context;
    discard_uncommitted(output);
    for (size_t i = 0; i < CUBE_COUNT(open_outputs); i++)
        if (open_outputs[i] == output)
            open_outputs[i] = nullptr;
    if (output->file)
        fclose(output->file);
    if (output->locked_file)
        fclose(output->locked_file);
}

static void open_stream(cli_output *output, int descriptor)
{
    output->file = descriptor < 0 ? nullptr : fdopen(descriptor, output->options->resume ? "r+" : "w");
    if (!output->file)
        refuse_output(output->options);
}

static void lock_destination(const cli_output *output, const char *path)
{
    const cli_options *options = output->options;
    for (size_t i = 0; i < CUBE_COUNT(open_outputs); i++)
        if (open_outputs[i] && open_outputs[i]->path && cli_is_same_file(path, &open_outputs[i]->identity))
            cube_fail(options->scope, CUBE_REFUSED, "-o and --save name the same file, %s; choose two",
                      options->output);
    /* Between open and flock, another run may have renamed its results to this path. */
    if ((flock(fileno(output->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
        !cli_is_same_file(path, &output->identity))
        cube_fail(options->scope, CUBE_REFUSED,
                  "another run is writing %s; wait for it, or choose another name", options->output);
}

/* The name follows from the locked inode, so no other run uses it, and the next run removes what SIGKILL
 * left. */
static void open_temporary_file(cli_output *output)
{
    cube_scope *scope = output->options->scope;
    const struct stat *old = &output->identity;
    const char *path = get_sibling_path(scope, output->path,
                                        cube_format(scope, ".cubesim-%ju.partial", (uintmax_t)old->st_ino));
    output->temporary_path = path;
    output->locked_file = output->file;
    output->file = nullptr;
    unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        cube_fail(scope, CUBE_REFUSED,
                  "cannot replace %s: cannot create a temporary file in its directory: %s",
                  output->options->output, strerror(errno));
    open_stream(output, descriptor);
    flock(descriptor, LOCK_EX | LOCK_NB); /* so that the destination is still locked after the rename */
    /* Only root may keep another user's ownership. A different group gets no more access than others had. */
    bool keeps_group =
        fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    mode_t mode = old->st_mode & 0777;
    fchmod(descriptor, keeps_group ? mode : mode & (0707 | mode << 3));
}

static void open_destination(cli_output *output)
{
    const cli_options *options = output->options;
    const char *path = resolve_links(options);
    bool exists = access(options->output, F_OK) == 0;
    int flags = (options->resume ? O_RDWR : O_WRONLY) | O_CREAT | O_CLOEXEC | (path ? 0 : O_APPEND);
    open_stream(output, open(options->output, flags, 0666));
    if (fstat(fileno(output->file), &output->identity) != 0)
        refuse_output(options);
    if (!path || !S_ISREG(output->identity.st_mode))
        return;
    lock_destination(output, path);
    output->path = path;
    output->created = !exists && output->identity.st_size == 0;
    open_outputs[open_outputs[0] ? 1 : 0] = output;
    if (output->identity.st_size > 0 && !options->resume)
        open_temporary_file(output);
}

cli_output *cli_output_open(const cli_options *options, const cube_sweep *sweep)
{
    cli_output *output = CUBE_NEW(options->scope, cli_output, 1);
    output->options = options;
    signal(SIGXFSZ, SIG_IGN); /* a file size limit then fails the write, like a full disk */
    if (options->output) {
        cli_check_output_name(options);
        cli_check_output_is_no_input(options, sweep);
        cube_defer(options->scope, release_output, output);
        open_destination(output);
        setvbuf(output->file, CUBE_NEW(options->scope, char, BUFFER_SIZE), _IOFBF, BUFFER_SIZE);
    } else {
        static char stdout_buffer[BUFFER_SIZE];
        output->file = stdout;
        setvbuf(stdout, stdout_buffer, _IOFBF, sizeof stdout_buffer);
    }
    return output;
}

FILE *cli_output_begin(cli_output *output)
{
    off_t offset = (off_t)output->resume_offset;
    if (!output->begun && output->options->resume && S_ISREG(output->identity.st_mode) &&
        (ftruncate(fileno(output->file), offset) != 0 || fseeko(output->file, offset, SEEK_SET) != 0))
        return nullptr;
    output->begun = true;
    return output->file;
}

bool cli_set_write_error(cube_error *error)
{
    error->status = CUBE_ERROR;
    snprintf(error->message, sizeof error->message, "cannot write the results: %s", strerror(errno));
    return false;
}

[[noreturn]] static void raise_write_error(const cli_output *output)
{
    cube_error error;
    cli_set_write_error(&error);
    cube_fail(output->options->scope, error.status, "%s", error.message);
}

FILE *cli_output_require(cli_output *output)
{
    if (!cli_output_begin(output))
        raise_write_error(output);
    return output->file;
}

bool cli_output_has_old_file(const cli_output *output)
{
    return output->temporary_path && !output->committed;
}

bool cli_output_flush(cli_output *output, bool resumable)
{
    if (!output->begun)
        return true;
    if (fflush(output->file) != 0 || ferror(output->file))
        return false;
    if (cli_output_has_old_file(output)) {
        if (!resumable)
            return true;
        /* A network file system may report a full disk only at fsync. */
        if (fsync(fileno(output->file)) != 0 || rename(output->temporary_path, output->path) != 0)
            return false;
    }
    output->committed = true;
    return true;
}

void cli_output_close(cli_output *output)
{
    if (!cli_output_flush(output, true))
        raise_write_error(output);
    FILE *file = output->file;
    output->file = nullptr;
    if (file != stdout && fclose(file) != 0)
        raise_write_error(output);
}
