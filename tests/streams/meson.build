stream_tests = executable('stream_tests',
  'bench.c',
  'guest.c',
  'hangs.c',
  'nested.c',
  'order.c',
  'progress.c',
  c_args: ['-DFOLDER="@0@"'.format(meson.current_source_dir()),
           '-DIS_THREAD_SANITIZED=@0@'.format((get_option('b_sanitize') == 'thread').to_int())],
  dependencies: [criterion, workloads_dep, threads])
test('streams', stream_tests, timeout: 300, suite: 'threads')
