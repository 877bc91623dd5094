# graphtext run recipes/textgsl_mr.yaml
extends: textgsl

data: {dataset: mr, split: standard}

graphs:
  tokens: {content_only: false}
