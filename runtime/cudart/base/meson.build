cudart_sources += files(
  'error.c',
)
