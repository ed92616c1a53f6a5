tensor_files = files('exact.c', 'fragment.c', 'quarters.c', 'sparse.c', 'warp.c')
tensor_level_files = files('decode.c', 'level.c', 'product.c', 'rows.c', 'sum.c', 'tiles.c', 'wide.c')
