/* Keys: the one vocabulary of configs, arguments and result columns. */
#ifndef CUBESIM_KEY_H
#define CUBESIM_KEY_H

#include <cubesim/text.h>

typedef enum cube_key_type {
    CUBE_KEY_INTEGER,
    CUBE_KEY_REAL,      /* at least 0 */
    CUBE_KEY_TIME,      /* bare, or in seconds */
    CUBE_KEY_SIZE,      /* packets, or bytes */
    CUBE_KEY_BANDWIDTH, /* bytes a second */
    CUBE_KEY_CHOICE,
    CUBE_KEY_NAME,
    CUBE_KEY_TEXT,
    CUBE_KEY_FILE,     /* to read; relative to its config */
    CUBE_KEY_FOLDER,   /* an output directory; relative to its config, and used by one point only */
    CUBE_KEY_INTEGERS, /* a list, or one of the key's choices */
    CUBE_KEY_SHAPE,    /* 8x4x4, read as a list */
    CUBE_KEY_LINKS,
    CUBE_KEY_WORDS, /* a list of words or patterns, with commas between */
    /* Each of the rest, like CUBE_KEY_LINKS, is for the library's key of that name. */
    CUBE_KEY_LAYOUT,
    CUBE_KEY_ALONG,
    CUBE_KEY_LATE,
    CUBE_KEY_PHASES,
    CUBE_KEY_PROTOCOLS
} cube_key_type;

/* A table of keys ends with a NULL name. Plug-ins may share a key if they agree on its type. */
typedef struct cube_key {
    const char *name;
    cube_key_type type;
    const char *fallback; /* the default as a user would type it, or NULL */
    const char *help;
    int64_t least, most;    /* minimum and maximum of a number or list item; a maximum of 0 is none */
    const char *choices;    /* separated by spaces */
    bool required;          /* a wildcard leaves the algorithm out unless this key is given */
    bool is_rank;           /* its integers must be ranks of the job; @name gives the rank on a node */
    const char *instead_of; /* a key that says the same in another way; only one of them may be given */
    bool is_node;           /* its integers are nodes or switches, each of which may be given as @name */
    bool is_tuned;          /* unless it is given, cube_tune finds its value during the run */
    /* For a topology's shape whose sides mean different things: * lists every order of up to this many sides.
     */
    uint32_t ordered_sides;
    bool has_switches; /* on any key of a topology: all its networks have switches, so it takes no `endpoints`
                        */
    /* A value other than the default makes the job another job, so an algorithm that does not take the key is
     * no candidate for `best`, a library or a wildcard. */
    bool defines_job;
} cube_key;

/* One point of a sweep: a value for each key that it uses. */
typedef struct cube_point cube_point;

/* Whether the user set the key. */
CUBE_API bool cube_given(const cube_point *point, const char *key);

/* A key's value or default. These refuse the input if the key has neither. */
CUBE_API int64_t cube_integer(const cube_point *point, const char *key);
CUBE_API double cube_real(const cube_point *point, const char *key);
CUBE_API const int64_t *cube_list(const cube_point *point, const char *key, size_t *count);
CUBE_API const char *const *cube_word_list(const cube_point *point, const char *key, size_t *count);
/* The choice in lower case, the text, or the path as it is to be opened. */
CUBE_API const char *cube_string(const cube_point *point, const char *key);
CUBE_API bool cube_chosen(const cube_point *point, const char *key, const char *choice);

/* Shows in the point's row the value derived for an integer key that the user did not set. */
CUBE_API void cube_set_derived_value(cube_point *point, const char *key, int64_t value);

/* Turns a file into something read-only, and sets `digest` from its meaning. NULL: not of this format.
 * The text is freed afterwards. */
typedef const void *cube_reader(cube_scope *scope, cube_text text, uint64_t *digest);

/* What `read` makes of the file that `key` names. A sweep reads each file once. */
CUBE_API const void *cube_load(cube_point *point, const char *key, cube_reader *read);

#endif
