/* The names that a plug-in may not take: those of release 0.1.0. Every later built-in yields to a plug-in of
 * its name, so that no new release breaks a plug-in by growing. Do not add to these lists. */
#ifndef CS_RESERVED_H
#define CS_RESERVED_H

/* Each is a space-separated list. */
extern const char cs_reserved_topologies[], cs_reserved_algorithms[], cs_reserved_keys[],
    cs_reserved_columns[];

#endif
