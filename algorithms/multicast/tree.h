/* The tree of the multicast by common dimension. */
#ifndef CS_MULTICAST_TREE_H
#define CS_MULTICAST_TREE_H

#include "common/tree.h"

/* From the job's root to its members. */
cs_tree *cs_multicast_tree(const cube_job *job);

#endif
