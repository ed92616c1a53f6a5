# Both are skipped where there is no CUDA toolkit.
if runs_host_programs
  test('programs', python, args: [files('run.py'), ptxvm_exe, meson.current_build_dir() / 'cache'], depends: drop_ins,
    timeout: 600)
endif
test('layout', python, args: files('layout.py'), timeout: 120)
