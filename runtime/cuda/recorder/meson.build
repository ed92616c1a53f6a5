cuda_sources += files(
  'plan.c',
  'recorder.c',
)
