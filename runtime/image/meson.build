image_lib = static_library('image',
  'check.c',
  'fat_binary.c',
  'host_file.c',
  'image.c',
  'texts.c',
  dependencies: [vm_dep, dependency('libelf'), dependency('liblz4'), dependency('libzstd')], pic: true)
