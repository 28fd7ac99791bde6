core_sources += files(
  'log.c',
  'measured_table.c',
  'mpi_log.c',
  'msccl_blocks.c',
  'msccl_compile.c',
  'msccl_dataflow.c',
  'msccl_export.c',
  'msccl_transform.c',
  'msccl_writer.c',
  'nccl_log.c',
  'table.c',
  'xml.c',
)
