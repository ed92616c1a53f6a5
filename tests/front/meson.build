front_tests = executable('front_tests', 'support.c', 'accept_test.c', 'errors_test.c', 'limits_test.c', 'module_test.c',
  'values_test.c', dependencies: [module_dep, criterion])
test('front', front_tests, suite: 'front')
test('table', python, args: ['-B', files('table_test.py')], suite: 'front',
  env: {'PYTHONPATH': meson.project_source_root() / 'tools' / 'gen'})
