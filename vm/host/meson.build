libffi = dependency('libffi', include_type: 'system')
host_files = files(
  'binding.c',
  'call.c',
  'infer.c',
  'loans.c',
  'parse.c',
  'signature.c',
)
