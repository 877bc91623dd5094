# graphtext run recipes/textgsl_ohsumed.yaml
extends: textgsl

data: {dataset: ohsumed, split: standard}
