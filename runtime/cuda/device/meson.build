cuda_sources += files(
  'describe.c',
  'device.c',
)
