session_tests = executable('session_tests', 'divergence.c', 'hangs.c', 'inspection.c', 'replay.c', 'steering.c', 'subject.c',
  c_args: ['-DSOURCE_FOLDER="@0@"'.format(meson.project_source_root())], dependencies: [criterion, tools_dep])
test('session', session_tests, timeout: 300)
