cudart_sources += files(
  'stream.c',
)
