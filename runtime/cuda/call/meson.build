cuda_sources += files(
  'call.c',
  'lookup.c',
)
