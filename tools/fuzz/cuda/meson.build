fuzz_sources += files(
  'compose.c', 'cooperation.c', 'cuda.c', 'evaluate.c', 'expression.c', 'kernel.c', 'operator.c', 'prelude.c',
  'print.c', 'reference.c', 'scalar.c', 'shrink.c', 'signature.c', 'statement.c',
)
fuzz_sources += custom_target(input: 'host_cuda.hpp', output: 'host_cuda_bytes.h', capture: true,
  command: [python, files('../../gen/embed.py'), '@INPUT@'])
