#include "schedule/msccl_file.h"

const char *cs_msccl_format_step_name(cube_scope *scope, const cs_msccl *file, uint32_t step)
{
    const cs_thread_block *block = &file->blocks.at[file->steps.at[step].block];
    return cube_format(scope, "step %u of thread block %d", step - block->steps.first, block->id);
}
