if runs_host_programs
  test('docs', python, args: ['-B', files('run.py'), ptxvm_exe], depends: drop_ins, timeout: 300)
endif
