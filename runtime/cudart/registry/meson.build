cudart_sources += files(
  'configuration.c',
  'registry.c',
)
