# graphtext run recipes/textgsl_r52.yaml
extends: textgsl

data: {dataset: r52, split: standard}
