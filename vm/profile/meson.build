profile_files = files('cost.c', 'count.c', 'mix.c', 'profiler.c', 'traffic.c')
