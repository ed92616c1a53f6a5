cuda_sources += files(
  'attributes.c',
  'launch.c',
  'staged.c',
)
