cudart_sources += files(
  'function.c',
  'launch.c',
)
