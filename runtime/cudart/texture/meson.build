cudart_sources += files(
  'array.c',
  'channels.c',
  'copy.c',
  'object.c',
)
