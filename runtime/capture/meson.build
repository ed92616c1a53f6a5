capture_lib = static_library('capture',
  'ending.c',
  'file.c',
  'index.c',
  'restore.c',
  'sections.c',
  'take.c',
  dependencies: [vm_dep, dependency('libzstd', include_type: 'system'), dependency('zlib', include_type: 'system')],
  pic: true)
