# graphtext run recipes/misl_snippets.yaml
# MISL on web search snippets, with 20 training labels a class.
extends: misl

data:
  dataset: snippets
  split: {type: per_class, train: 20, validation: 20}
  protocol: transductive

augmenters:
  back_translation: {rate: 0.02}

losses:
  neighborhood: {weight: 0.1}
  sample_invariant: {weight: 1}

variants:
  inductive: {data.protocol: inductive}
