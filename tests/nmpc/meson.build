subdir('drive')
