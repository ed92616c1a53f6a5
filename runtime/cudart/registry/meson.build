cudart_sources += files(
  'configuration.c',
  'registry.c',
  'symbol.c',
)
