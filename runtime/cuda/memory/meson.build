cuda_sources += files(
  'memory.c',
)
