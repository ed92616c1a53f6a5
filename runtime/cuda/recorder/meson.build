cuda_sources += files(
  'observed.c',
  'plan.c',
  'recorder.c',
)
