module_lib = static_library('module',
  'address.c', 'async.c', 'body.c', 'call.c', 'declaration.c', 'directive.c', 'fragment.c', 'function.c', 'header.c',
  'initializer.c', 'instruction.c', 'join.c', 'lines.c', 'linking.c', 'mismatch.c', 'mnemonic.c', 'module.c', 'operand.c',
  'opaque.c', 'scope.c', 'special.c', 'texture.c', 'typing.c', 'uses.c', 'variable.c', 'vector.c',
  dependencies: [grammar_dep, isa_dep, libm], pic: true,
)
module_dep = declare_dependency(link_with: module_lib, dependencies: [grammar_dep, isa_dep, libm])
