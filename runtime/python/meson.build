install_subdir('ptxvm', install_dir: site_packages, exclude_directories: '__pycache__')
