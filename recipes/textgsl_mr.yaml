# graphtext run recipes/textgsl_mr.yaml
extends: textgsl

data: {dataset: mr, split: standard}

graphs:
  tokens: {content_only: false}

model:
  stem: {dropout: 0.4, learned: 1}

solver: {adversarial: 0.1, epochs: 14}
