cuda_sources += files(
  'device.c',
)
