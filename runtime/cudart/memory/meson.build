cudart_sources += files(
  'allocate.c',
  'copy.c',
  'fill.c',
)
