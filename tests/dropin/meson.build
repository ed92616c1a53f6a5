foreach major, library : {'12': drop_ins[1], '13': drop_ins[2]}
  suite = executable('dropin_tests_' + major, 'calls.c', 'devices.c', 'registry.c', c_args: '-DCUDART_MAJOR=' + major,
    include_directories: root_include, link_with: [cuda_lib, library],
    dependencies: [criterion, threads, cc.find_library('dl', required: false)])
  test('dropin ' + major, suite, env: {'LD_LIBRARY_PATH': drop_in_build_dir}, timeout: 120, suite: 'threads')
endforeach
guest_tests = executable('guest_tests', 'guest.c', include_directories: root_include, link_with: cuda_lib,
  c_args: '-DIS_SLOWED=@0@'.format((is_sanitized or meson.is_cross_build()).to_int()), dependencies: [criterion, threads])
test('guest', guest_tests, env: {'LD_LIBRARY_PATH': drop_in_build_dir}, timeout: 120, suite: 'threads')
if runs_host_programs
  test('unload', python, args: [files('unload_test.py'), ptxvm_exe], depends: drop_ins, timeout: 120)
endif
