cuda_sources += files(
  'array.c',
  'copy.c',
  'describe.c',
  'known.c',
  'object.c',
  'reference.c',
  'settings.c',
  'shape.c',
)
