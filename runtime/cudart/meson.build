# runtime/cuda builds these, for CUDA 12 and for 13, so that all the drop-ins lie in one folder.
cudart_sources = files('../cuda/output.c', '../cuda/text.c')
subdir('base')
subdir('stream')
subdir('device')
subdir('function')
subdir('registry')
subdir('graph')
subdir('memory')
