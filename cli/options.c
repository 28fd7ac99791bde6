#include "options.h"
#include "util/text.h"

#include <getopt.h> // NOLINT(misc-include-cleaner): glibc declares getopt_long in a private header behind it
#include <string.h>
#include <strings.h>
#include <unistd.h>

constexpr unsigned MAX_JOB_COUNT = 1024;

enum long_option : int { FORMAT = 256, PLUGIN, RESUME, OVER, X, Y, MEMORY, SAVE, VERSION };

static const struct option long_options[] = {
    {"output", required_argument, nullptr, 'o'},    {"format", required_argument, nullptr, FORMAT},
    {"jobs", required_argument, nullptr, 'j'},      {"plugin", required_argument, nullptr, PLUGIN},
    {"resume", no_argument, nullptr, RESUME},       {"over", required_argument, nullptr, OVER},
    {"x", required_argument, nullptr, X},           {"y", required_argument, nullptr, Y},
    {"memory", required_argument, nullptr, MEMORY}, {"save", required_argument, nullptr, SAVE},
    {"quiet", no_argument, nullptr, 'q'},           {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, VERSION},     {},
};

static const struct {
    const char *name, *extensions[3];
} formats[] = {
    [CUBE_TABLE] = {"table", {".txt"}},
    [CUBE_CSV] = {"csv", {".csv"}},
    [CUBE_JSONL] = {"jsonl", {".jsonl", ".ndjson", ".json"}},
    [CUBE_MARKDOWN] = {"markdown", {".md", ".markdown"}},
    [CUBE_GNUPLOT] = {"gnuplot", {".gp", ".gnuplot", ".plt"}},
    [CUBE_LATEX] = {"latex", {".tex"}},
};

static cube_report_format parse_format(cube_scope *scope, const char *name)
{
    size_t format = CS_FIND_NAME(formats, name);
    if (format < CUBE_COUNT(formats))
        return (cube_report_format)format;
    cube_fail(scope, CUBE_REFUSED,
              "--format %.80s: the formats are table, csv, jsonl, markdown, latex and gnuplot", name);
}

static cube_report_format infer_format(const char *output)
{
    const char *extension = output ? strrchr(output, '.') : nullptr;
    for (size_t i = 0; extension && i < CUBE_COUNT(formats); i++)
        for (size_t e = 0; e < CUBE_COUNT(formats[i].extensions) && formats[i].extensions[e]; e++)
            if (strcasecmp(extension, formats[i].extensions[e]) == 0)
                return (cube_report_format)i;
    return !output && isatty(STDOUT_FILENO) ? CUBE_TABLE : CUBE_CSV;
}

static uint64_t parse_amount(cube_scope *scope, const char *option, cube_measure measure, double min,
                             double max, const char *hint)
{
    cube_number number;
    if (cube_parse_number(optarg, measure, &number) || number.value < min || number.value > max ||
        (measure == CUBE_PLAIN && number.denominator != 1))
        cube_fail(scope, CUBE_REFUSED, "%s %.80s: %s is needed", option, optarg, hint);
    return (uint64_t)number.value;
}

static void add_operand(cli_options *options, const char *operand)
{
    if (strchr(operand, '=') &&
        (access(operand, F_OK) != 0 || !strchr(operand, '.'))) /* unless it is a file, such as n=4.json */
        *CUBE_APPEND(options->scope, options->settings) = operand;
    else
        *CUBE_APPEND(options->scope, options->operands) = operand;
}

static void apply_option(cli_options *options, int option, const char *argument)
{
    cube_scope *scope = options->scope;
    switch (option) {
    case 1:
        add_operand(options, optarg);
        break;
    case 'o':
        options->output = strcmp(optarg, "-") == 0 ? nullptr : optarg;
        break;
    case FORMAT:
        options->report.format = parse_format(scope, optarg);
        options->has_format = true;
        break;
    case 'j':
        options->jobs = (unsigned)parse_amount(scope, "--jobs", CUBE_PLAIN, 1, MAX_JOB_COUNT,
                                               "a whole number from 1 to 1024");
        break;
    case MEMORY:
        options->memory = parse_amount(scope, "--memory", CUBE_BYTES, 0x1p20, 0x1p60,
                                       "a size of at least 1MiB, such as 8GiB,");
        break;
    case PLUGIN:
        *CUBE_APPEND(scope, options->plugins) = optarg;
        break;
    case OVER:
        options->over = optarg;
        break;
    case SAVE:
        options->save = optarg;
        break;
    case X:
        options->report.x = optarg;
        break;
    case Y:
        options->report.y = optarg;
        break;
    case ':':
        cube_fail(scope, CUBE_REFUSED, "%.80s needs a value", argument);
    case '?':
        cube_fail(scope, CUBE_REFUSED,
                  "unknown option %.80s; keys are written as size=4, and --help lists the options", argument);
    default:
        options->resume |= option == RESUME;
        options->quiet |= option == 'q';
        options->help |= option == 'h';
        options->version |= option == VERSION;
    }
}

cli_options cli_parse_options(cube_scope *scope, int argc, char **argv)
{
    cli_options options = {.scope = scope};
    optind = 0; /* SimGrid runs every rank's main in one process */
    for (int option, at = 1; (option = getopt_long(argc, argv, "-:o:j:qh", long_options, nullptr)) != -1;
         at = optind)
        apply_option(&options, option, argv[at]);
    for (; optind < argc; optind++)
        add_operand(&options, argv[optind]);
    *CUBE_APPEND(scope, options.settings) = nullptr;
    options.settings.count--;
    if (!options.has_format)
        options.report.format = infer_format(options.output);
    return options;
}

[[noreturn]] static void refuse_extra_operand(const cli_options *options, const char *operand)
{
    cube_fail(options->scope, CUBE_REFUSED,
              "'%.80s' is one word too many; write key=value with no spaces, and quote a * or a value "
              "with spaces",
              operand);
}

const char *cli_get_last_operand(const cli_options *options, size_t index)
{
    if (options->operands.count > index + 1)
        refuse_extra_operand(options, options->operands.at[index + 1]);
    return index < options->operands.count ? options->operands.at[index] : nullptr;
}

static bool has_config_extension(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && cs_find_word(".json .jsonc", extension) >= 0;
}

const char *const *cli_get_configs(const cli_options *options, size_t first_operand, size_t end_operand)
{
    const char **paths = CUBE_NEW(options->scope, const char *, options->operands.count + 1);
    for (size_t i = first_operand; i < end_operand; i++) {
        const char *operand = options->operands.at[i];
        if (i > first_operand && !has_config_extension(operand) && access(operand, F_OK) != 0)
            refuse_extra_operand(options, operand);
        paths[i - first_operand] = operand;
    }
    return paths;
}

size_t cli_find_first_log(const cli_options *options, bool takes_configs)
{
    size_t first_log = takes_configs ? 2 : 1;
    while (takes_configs && first_log < options->operands.count &&
           has_config_extension(options->operands.at[first_log]))
        first_log++;
    for (size_t i = first_log; i < options->operands.count; i++)
        if (has_config_extension(options->operands.at[i]))
            cube_fail(options->scope, CUBE_REFUSED, "%.80s: %s", options->operands.at[i],
                      takes_configs ? "give every config before the first log"
                                    : "fit writes a config and reads none; give what is known as key=value");
    return first_log;
}
