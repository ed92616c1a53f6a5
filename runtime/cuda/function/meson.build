cuda_sources += files(
  'attributes.c',
)
