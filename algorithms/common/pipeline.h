/* What the pipelined broadcast and reduce share. */
#ifndef CS_PIPELINE_H
#define CS_PIPELINE_H

#include <cubesim/algorithm.h>

#define CS_SEGMENTS_KEY                                                                                      \
    {"segments",                                                                                             \
     CUBE_KEY_INTEGER,                                                                                       \
     .help = "pieces that follow each other down a pipeline; near the best unless given",                    \
     .least = 1,                                                                                             \
     .most = 1000000,                                                                                        \
     .is_tuned = true}

extern const cube_key cs_pipeline_keys[];

/* The segments for each of the broadcast's trees: as given, or near the best. */
uint64_t cs_tune_tree_segments(const cube_job *job);

#define CS_PIPELINE "(s + N)(β + mμ/(Ds))"
cube_form cs_predict_pipeline(const cube_job *job);

#endif
