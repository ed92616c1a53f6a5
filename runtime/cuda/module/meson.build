cuda_sources += files(
  'dump.c',
  'function.c',
  'jit.c',
  'library.c',
  'link.c',
  'module.c',
  'replace.c',
)
