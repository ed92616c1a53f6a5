profile_files = files('cost.c', 'mix.c', 'profiler.c', 'traffic.c')
