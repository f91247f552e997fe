tests += ['nmpc/program', 'nmpc/solve', 'nmpc/solver', 'nmpc/wilcoxon']
test_helpers += {'nmpc': files('problems.c')}
subdir('drive')
