libedit = dependency('libedit', include_type: 'system')

debug_lib = static_library('debug',
  'expression/fold.c', 'expression/parse.c', 'expression/values.c',
  'engine/backward.c', 'engine/engine.c', 'engine/evaluate.c', 'engine/findings.c',
  'engine/forward.c', 'engine/locate.c', 'engine/names.c',
  'engine/place.c', 'engine/points.c', 'engine/stores.c', 'engine/text.c', 'engine/why.c',
  'shell/complete.c', 'shell/draw.c', 'shell/examine.c', 'shell/json.c', 'shell/page.c', 'shell/prompt.c',
  'shell/screen.c', 'shell/shell.c', 'shell/text.c', 'shell/verbs.c',
  dependencies: [tools_dep, libedit])
debug_dep = declare_dependency(link_with: debug_lib, dependencies: [tools_dep, libedit])
