fuzz_sources += files(
  'outline.c', 'catalog.c', 'builder.c', 'portable.c', 'address.c', 'compute.c', 'arithmetic.c', 'memory.c',
  'control.c', 'collective.c', 'matrix.c', 'function.c', 'statements.c', 'program.c',
  'order.c', 'gpu.c', 'judge.c', 'ptx.c',
)
