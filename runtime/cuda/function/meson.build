cuda_sources += files(
  'attributes.c',
  'occupancy.c',
)
