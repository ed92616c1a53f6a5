test('lanes',
  executable('test_lanes', 'evaluate.c', 'agreement.c', 'approximate.c', 'edges.c', 'plans.c', 'samples.c', 'video.c',
    dependencies: [lanes_dep, module_dep, criterion]),
  timeout: 120,
)
