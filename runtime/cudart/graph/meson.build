cudart_sources += files(
  'copies.c',
  'nodes.c',
)
