# graphtext run recipes/textgsl_20ng.yaml
extends: textgsl

data: {dataset: 20ng, split: standard}

seeds: 1
