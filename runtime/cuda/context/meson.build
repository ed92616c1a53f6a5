cuda_sources += files(
  'context.c',
)
