modules_tests = executable('modules_tests',
  'files.c',
  'images.c',
  'linking.c',
  include_directories: root_include,
  dependencies: [criterion, ptxvm_dep, dependency('liblz4'), dependency('libzstd')])
test('modules', modules_tests, timeout: 120)
