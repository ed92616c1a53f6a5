test('tensor_maps', ptxvm_exe, depends: cuda_lib, timeout: 120,
  args: ['exec', '--', python.full_path(), '-B', files('tensor_maps.py', 'tensor_maps.jsonl')])
