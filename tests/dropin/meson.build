foreach major, library : {'12': drop_ins[1], '13': drop_ins[2]}
  suite = executable('dropin_tests_' + major, 'calls.c', 'devices.c', 'registry.c', c_args: '-DCUDART_MAJOR=' + major,
    include_directories: root_include, link_with: [cuda_lib, library],
    dependencies: [criterion, threads, cc.find_library('dl', required: false)])
  test('dropin ' + major, suite, env: {'LD_LIBRARY_PATH': drop_in_build_dir}, timeout: 120)
endforeach
