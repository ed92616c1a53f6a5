cudart_sources += files(
  'error.c',
  'start.c',
)
