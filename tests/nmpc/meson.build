tests += ['nmpc/nlp', 'nmpc/solve', 'nmpc/solver', 'nmpc/study', 'nmpc/train', 'nmpc/wilcoxon']
test_helpers += {'nmpc': files('problems.c')}
