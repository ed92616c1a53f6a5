cuda_sources += files(
  'context.c',
  'lifetime.c',
  'settings.c',
)
