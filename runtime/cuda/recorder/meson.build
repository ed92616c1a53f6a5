cuda_sources += files(
  'advice.c',
  'observed.c',
  'plan.c',
  'recorder.c',
)
