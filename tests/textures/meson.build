# Python cannot load a library that was built with a sanitizer.
if runs_host_programs
  test('textures', python, args: ['-B', files('formulas.py')], depends: cuda_lib,
    env: {'LD_LIBRARY_PATH': drop_in_build_dir}, timeout: 120)
endif
