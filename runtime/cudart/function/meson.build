cudart_sources += files(
  'function.c',
)
