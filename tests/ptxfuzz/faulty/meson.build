# The calls that the faulty driver lacks are found in the library that it depends on: the drop-in, under another name.
sound_driver = shared_library('sound_driver', objects: cuda_lib.extract_all_objects(recursive: false),
  dependencies: [ptxvm_dep, glib, threads])
faulty_driver = shared_library('cuda', 'driver.c', soversion: '1', link_with: sound_driver,
  dependencies: cc.find_library('dl', required: false))
faulty_driver_folder = meson.current_build_dir()
