embedded += files('../../builtin/datasets/xiong2014.csv')
