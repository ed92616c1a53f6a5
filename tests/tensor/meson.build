test('tensor',
  executable('tensor_tests', 'moves.c', 'support.c', 'warps.c', include_directories: root_include,
    c_args: '-DMATMUL_PATH="@0@"'.format(meson.current_source_dir() / 'matmul.ptx'), dependencies: [ptxvm_dep, criterion]),
  suite: 'tensor', timeout: 120,
)

# Python cannot load a library that was built with a sanitizer.
if runs_host_programs
  test('tensor_bits', python, args: ['-B', files('digests.py', 'hopper.txt')], depends: cuda_lib,
    env: {'LD_LIBRARY_PATH': drop_in_build_dir}, suite: 'tensor', timeout: 300)
endif

test('isa_page', python, suite: 'tensor',
  args: ['-B', files('../../tools/gen/reference.py'), '--check', files('../../docs/isa.md'), forms_files])
