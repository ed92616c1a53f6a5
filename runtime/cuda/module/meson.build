cuda_sources += files(
  'module.c',
)
