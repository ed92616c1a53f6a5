# Both are skipped where there is no CUDA toolkit.
test('programs', python, args: [files('run.py'), ptxvm_exe, meson.current_build_dir() / 'cache'], depends: drop_ins,
  timeout: 600)
test('layout', python, args: files('layout.py'), timeout: 120)
