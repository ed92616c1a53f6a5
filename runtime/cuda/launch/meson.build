cuda_sources += files(
  'launch.c',
)
