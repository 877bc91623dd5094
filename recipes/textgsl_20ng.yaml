# graphtext run recipes/textgsl_20ng.yaml
extends: textgsl

data: {dataset: 20ng, split: standard}

graphs:
  tokens: {max_tokens: 400}

model:
  stem: {word_dropout: 0.3}

seeds: 1
