# With -fsanitize=fuzzer-no-link in CFLAGS this is a fuzzer. In any other build it only replays the seeds.
is_fuzzer = get_option('c_args').contains('-fsanitize=fuzzer-no-link')
robust = executable('robust', 'confine.c', 'debugger.c', 'files.c', 'ptx.c', 'targets.c',
  is_fuzzer ? 'mutate.c' : 'replay.c',
  link_args: is_fuzzer ? ['-fsanitize=fuzzer'] : [], export_dynamic: true,
  dependencies: [dap_dep, dependency('libzstd'), cc.find_library('dl', required: false)])

# So that clang-tidy knows how the other one is compiled.
static_library('unused_main', is_fuzzer ? 'replay.c' : 'mutate.c', dependencies: dap_dep, build_by_default: false)

fuzz_script = find_program('fuzz')
foreach target, runs : {'ptx': 1500, 'image': 4000, 'capture': 1000, 'npy': 5000, 'sheet': 5000, 'debug': 300, 'dap': 300}
  test('robust-' + target, fuzz_script, suite: 'robust', timeout: 300,
    args: [robust, target, is_fuzzer ? ['-seed=1', '-runs=@0@'.format(runs), '-use_cmp=0', '-use_memmem=0', '-reload=0'] : 'replay'])
endforeach
