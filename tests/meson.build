subdir('bench')

criterion = dependency('criterion', required: get_option('tests'))
if not criterion.found()
  subdir_done()
endif

subdir('front')
subdir('lanes')
subdir('vm')
subdir('cli')
subdir('session')
subdir('dap')
subdir('trace')
subdir('cufuzz')
subdir('debug')
subdir('ptxfuzz')
subdir('fuzz')
subdir('tensor')
