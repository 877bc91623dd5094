# graphtext run recipes/textgsl_r8.yaml
extends: textgsl

data: {dataset: r8, split: standard}
