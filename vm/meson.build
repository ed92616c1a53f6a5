# The handlers are compiled once for each CPU level, with CPU_LEVEL defined as its name.
cpu_levels = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c', '-mbmi', '-mbmi2', '-mlzcnt', '-mpopcnt']
  cpu_levels += {
    'avx2': avx2 + ['-mtune=znver3'],
    'avx512': avx2 + ['-mavx512f', '-mavx512bw', '-mavx512cd', '-mavx512dq', '-mavx512vl', '-mtune=icelake-server',
                      '-mprefer-vector-width=512'],
  }
endif

subdir('isa')
subdir('module')
subdir('lanes')
