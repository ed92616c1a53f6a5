
fuzz_sources = files(
  'kit/compiler.c', 'kit/host.c', 'kit/rng.c', 'kit/trial.c',
  'kit/words.c',
  'campaign/campaign.c', 'campaign/causes.c', 'campaign/coverage.c', 'campaign/finding.c', 'campaign/job.c',
  'campaign/judge.c', 'campaign/ledger.c', 'campaign/plan.c', 'campaign/progress.c', 'campaign/replay.c',
  'campaign/reference.c', 'campaign/report.c', 'campaign/shrink.c', 'campaign/supply.c',
  'llvm/build.c', 'llvm/cast.c', 'llvm/float.c', 'llvm/flow.c', 'llvm/idiom.c', 'llvm/integer.c', 'llvm/kernel.c',
  'llvm/llvm.c', 'llvm/memory.c', 'llvm/menu.c', 'llvm/op.c', 'llvm/opinion.c', 'llvm/program.c', 'llvm/simplify.c',
  'llvm/type.c', 'llvm/vector.c',
)
subdir('cuda')
subdir('ptx')
fuzz_dependencies = [tools_dep, libffi]

fuzz_lib = static_library('fuzz', fuzz_sources, c_args: '-DHAVE_DECL_BASENAME=1', dependencies: fuzz_dependencies)
fuzz_dep = declare_dependency(link_with: fuzz_lib, dependencies: fuzz_dependencies)
