texture_files = files(
  'descriptor.c',
  'fetch.c',
  'handle.c',
  'query.c',
  'sample.c',
  'surface.c',
  'texel.c',
)
