cudart_sources += files(
  'current.c',
  'describe.c',
)
