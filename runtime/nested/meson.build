nested_lib = static_library('nested',
  'calls.c',
  'copies.c',
  'launches.c',
  'nest.c',
  'queries.c',
  'streams.c',
  '../cuda/text.c',
  dependencies: vm_dep, pic: true)
